//! Draws a [`Figure`] with plotters.

use std::path::Path;

use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::axis::Axis;
use super::figure::{Figure, Ink, Mark, Series};
use super::legend::{self, KEY_WIDTH, LETTER_WIDTH, ROW_HEIGHT};
use crate::error::{Result, ensure, invalid};
use crate::text::shortened;

/// plotters rounds to whole pixels, so it draws this many times too large and the viewer shrinks it.
const ZOOM: f64 = 8.0;

const SMALLEST_FONT: f64 = 12.5;

/// On a screen of 320 pixels, that font is then just over 10.
const PANEL_WIDTH: u32 = 396;

/// Okabe and Ito's colours, without the yellow that fades on white.
const PALETTE: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
];
const TEXT: RGBColor = RGBColor(34, 34, 34);

type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = std::result::Result<(), DrawingAreaErrorKind<std::io::Error>>;
type Pixel = (i32, i32);
type Position = (f64, f64);

impl Figure {
    /// The figure as an SVG document, styled by attributes alone and on its own white ground.
    pub fn svg(&self) -> Result<String> {
        svg(self)
    }

    /// The figure for one of our pages: so narrow that its labels keep 10 pixels on any phone.
    pub(crate) fn panel(&self) -> Result<String> {
        self.size(self.size.0.min(PANEL_WIDTH), self.size.1).svg()
    }

    /// The least width at which its labels have 10 pixels.
    pub(crate) fn least_width(&self) -> f64 {
        f64::from(self.size.0) * 10.0 / SMALLEST_FONT
    }

    /// Writes the figure as an SVG file. A name with another extension is refused.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        ensure!(
            path.extension().is_none_or(|extension| extension.eq_ignore_ascii_case("svg")),
            "cannot write {}: a figure is saved only as SVG; name it {}",
            path.display(),
            path.with_extension("svg").display()
        );
        crate::files::write(path, &self.svg()?)
    }
}

fn svg(figure: &Figure) -> Result<String> {
    let (width, height) = figure.size;
    ensure!(
        [width, height].iter().all(|side| (240..=4000).contains(side)),
        "a figure's sides must be 240 to 4000 pixels, not {width} × {height}"
    );
    for Series { label, x, y, .. } in &figure.series {
        ensure!(x.len() == y.len(), "the series {label:?} has {} values of x but {} of y", x.len(), y.len());
    }
    let values = |pick: fn(&Series) -> &[f64], rooted: Mark| {
        figure
            .series
            .iter()
            .flat_map(move |series| pick(series).iter().copied().chain((series.mark == rooted).then_some(0.0)))
    };
    let x = figure.x.resolve(values(|series| &series.x, Mark::Bars), width as usize / 80)?;
    let y = figure.y.resolve(values(|series| &series.y, Mark::Stems), height as usize / 60)?;
    let mut document = String::new();
    let zoomed = (px(width.into()) as u32, px(height.into()) as u32);
    draw(figure, &x, &y, &SVGBackend::with_string(&mut document, zoomed).into_drawing_area())
        .map_err(|error| invalid!("cannot draw the figure: {error}"))?;
    let sized = |(width, height): (u32, u32)| format!("width=\"{width}\" height=\"{height}\"");
    Ok(document.replacen(&sized(zoomed), &format!("{} role=\"img\"", sized(figure.size)), 1))
}

fn px(length: f64) -> i32 {
    (length * ZOOM).round() as i32
}

fn font(size: f64) -> TextStyle<'static> {
    // The SVG backend divides sizes by 1.24.
    ("sans-serif", size * 1.24 * ZOOM).into_font().color(&TEXT)
}

fn draw(figure: &Figure, x: &Axis, y: &Axis, canvas: &Canvas<'_>) -> Drawn {
    let (width, height) = (f64::from(figure.size.0), f64::from(figure.size.1));
    let fitted = |text: &str, room: f64| shortened(text, (room / LETTER_WIDTH) as usize);
    let left_aligned = |size| font(size).pos(Pos::new(HPos::Left, VPos::Center));
    canvas.fill(&WHITE)?;
    let mut top = 8.0;
    if !figure.title.is_empty() {
        canvas.draw_text(&fitted(&figure.title, 0.88 * width), &left_aligned(15.0), (px(10.0), px(top + 9.0)))?;
        top += 24.0;
    }
    let mut entries = legend::lay_out(&figure.series, width - 20.0);
    entries.retain(|entry| (entry.row + 1) as f64 * ROW_HEIGHT < 0.4 * height);
    for entry in &entries {
        let (left, middle) = (10.0 + entry.left, px(top + ROW_HEIGHT * (entry.row as f64 + 0.5)));
        match entry.series.mark {
            Mark::Line | Mark::Dashes | Mark::Level => {
                stroke(canvas, entry.series, vec![(px(left), middle), (px(left + KEY_WIDTH), middle)])?
            }
            _ => dot(canvas, entry.series, (px(left + 0.5 * KEY_WIDTH), middle), 3.5)?,
        }
        canvas.draw_text(&entry.text, &left_aligned(13.0), (px(left + KEY_WIDTH + 5.0), middle))?;
    }
    top += entries.last().map_or(0.0, |entry| ROW_HEIGHT * (entry.row + 1) as f64) + 6.0;

    let longest = y.ticks.iter().map(|(_, label)| label.chars().count()).max().unwrap_or(0);
    let gutter = (LETTER_WIDTH * longest as f64 + if figure.y.label.is_empty() { 12.0 } else { 34.0 }).min(0.6 * width);
    let mut chart = ChartBuilder::on(canvas)
        .margin_top(px(top))
        .margin_right(px(18.0))
        .margin_left(px(6.0))
        .margin_bottom(px(6.0))
        .x_label_area_size(px(42.0))
        .y_label_area_size(px(gutter))
        .build_cartesian_2d(x.clone(), y.clone())?;
    chart
        .configure_mesh()
        .bold_line_style(RGBColor(232, 232, 232).stroke_width(px(1.0) as u32))
        .axis_style(RGBColor(110, 110, 110).stroke_width(px(1.0) as u32))
        .set_all_tick_mark_size(px(4.0))
        .label_style(font(SMALLEST_FONT))
        .axis_desc_style(font(13.5))
        .x_desc(fitted(&figure.x.label, width - gutter))
        .y_desc(fitted(&figure.y.label, height - top))
        .draw()?;

    let pixel = |(x, y): Position| chart.backend_coord(&(x.clamp(0.0, 1.0), y.clamp(0.0, 1.0)));
    let (areas, others): (Vec<_>, Vec<_>) = figure.series.iter().partition(|series| series.mark == Mark::Area);
    areas.into_iter().chain(others).try_for_each(|series| draw_series(canvas, series, x, y, &pixel))?;
    let named = figure.series.iter().filter(|series| series.mark == Mark::Named);
    let named = named.map(|series| ((x.position(series.x[0]), y.position(series.y[0])), shortened(&series.label, 24)));
    draw_names(canvas, &named.filter(|(position, _)| is_inside(position)).collect::<Vec<_>>(), &pixel)
}

fn is_inside((x, y): &Position) -> bool {
    (0.0..=1.0).contains(x) && (0.0..=1.0).contains(y)
}

fn draw_names(canvas: &Canvas<'_>, named: &[(Position, String)], pixel: &dyn Fn(Position) -> Pixel) -> Drawn {
    let unzoomed = |position| (f64::from(pixel(position).0) / ZOOM, f64::from(pixel(position).1) / ZOOM);
    let points: Vec<_> = named.iter().map(|(position, name)| (unzoomed(*position), name.as_str())).collect();
    let places = super::labels::place(&points, unzoomed((0.0, 1.0)), unzoomed((1.0, 0.0)));
    points.into_iter().zip(places).try_for_each(|((point, name), place)| {
        let (from, to) = ((px(point.0), px(point.1)), (px(place.0), px(place.1)));
        if from.1 != to.1 {
            canvas.draw(&PathElement::new([from, to], colour(Ink::Grey).stroke_width(px(0.8) as u32)))?;
        }
        let side = if to.0 > from.0 { HPos::Left } else { HPos::Right };
        canvas.draw_text(name, &font(SMALLEST_FONT).pos(Pos::new(side, VPos::Center)), to)
    })
}

fn draw_series(canvas: &Canvas<'_>, series: &Series, x: &Axis, y: &Axis, pixel: &dyn Fn(Position) -> Pixel) -> Drawn {
    let mut positions: Vec<Position> =
        series.x.iter().zip(series.y.iter()).map(|(&a, &b)| (x.position(a), y.position(b))).collect();
    if series.mark == Mark::Level {
        positions = vec![(0.0, positions[0].1), (1.0, positions[0].1)];
    }
    let inside = positions.iter().copied().filter(is_inside);
    let colour = colour(series.ink);
    match series.mark {
        Mark::Line | Mark::Dashes | Mark::Level => visible_runs(&positions)
            .into_iter()
            .try_for_each(|run| stroke(canvas, series, run.into_iter().map(pixel).collect())),
        Mark::Area => {
            let outline: Vec<Pixel> = positions.into_iter().filter(|(x, y)| !(x + y).is_nan()).map(pixel).collect();
            canvas.draw(&Polygon::new(outline, colour.mix(0.16).filled()))
        }
        Mark::Points | Mark::Named | Mark::Ring => {
            let radius = if positions.len() > 300 { 1.8 } else { 2.7 };
            inside.into_iter().try_for_each(|position| dot(canvas, series, pixel(position), radius))
        }
        Mark::Stems => inside.into_iter().try_for_each(|position| {
            canvas.draw(&PathElement::new(
                [pixel((position.0, y.position(0.0).max(0.0))), pixel(position)],
                colour.stroke_width(px(1.5) as u32),
            ))?;
            dot(canvas, series, pixel(position), 3.5)
        }),
        Mark::Bars => inside.into_iter().try_for_each(|(length, place)| {
            let half = 0.33 * (y.position(1.0) - y.position(0.0));
            let root = x.position(0.0).max(0.0);
            canvas.draw(&Rectangle::new(
                [pixel((root.min(length), place + half)), pixel((root.max(length), place - half))],
                colour.filled(),
            ))
        }),
    }
}

fn colour(ink: Ink) -> RGBColor {
    match ink {
        Ink::Palette(index) => PALETTE[index % PALETTE.len()],
        Ink::Black => TEXT,
        Ink::Grey => RGBColor(165, 165, 165),
    }
}

fn stroke(canvas: &Canvas<'_>, series: &Series, mut pixels: Vec<Pixel>) -> Drawn {
    // Points closer than a pixel add bytes and nothing to see.
    let last = pixels.last().copied();
    pixels.dedup_by(|next, kept| Some(*next) != last && (next.0 - kept.0).abs().max((next.1 - kept.1).abs()) < px(1.5));
    let style = colour(series.ink).stroke_width(px(if series.ink == Ink::Grey { 1.0 } else { 1.9 }) as u32);
    match series.mark {
        Mark::Line => canvas.draw(&PathElement::new(pixels, style)),
        _ => canvas.draw(&DashedPathElement::new(pixels, px(6.0), px(4.0), style)),
    }
}

/// Neighbouring colours get different shapes, so that print in grey tells them apart too.
fn dot(canvas: &Canvas<'_>, series: &Series, (x, y): Pixel, radius: f64) -> Drawn {
    let (colour, half) = (colour(series.ink), px(0.9 * radius));
    let fill = colour.mix(if series.x.len() > 300 { 0.55 } else { 0.9 }).filled();
    match (series.mark, series.ink) {
        (Mark::Ring, _) => canvas.draw(&Circle::new((x, y), px(7.0), colour.stroke_width(px(1.8) as u32))),
        (_, Ink::Palette(index)) if index % 3 == 1 => {
            canvas.draw(&Rectangle::new([(x - half, y - half), (x + half, y + half)], fill))
        }
        (_, Ink::Palette(index)) if index % 3 == 2 => {
            canvas.draw(&TriangleMarker::new((x, y), px(1.35 * radius), fill))
        }
        _ => canvas.draw(&Circle::new((x, y), px(radius), fill)),
    }
}

/// The stretches of a line that lie inside the unit square.
fn visible_runs(positions: &[Position]) -> Vec<Vec<Position>> {
    let mut runs: Vec<Vec<Position>> = Vec::new();
    for (from, to) in positions.windows(2).filter_map(|ends| clipped(ends[0], ends[1])) {
        match runs.last_mut() {
            Some(run) if run.last() == Some(&from) => run.push(to),
            _ => runs.push(vec![from, to]),
        }
    }
    runs
}

fn clipped(from: Position, to: Position) -> Option<(Position, Position)> {
    let (mut enter, mut leave) = (0.0f64, 1.0f64);
    for (start, step) in [(from.0, to.0 - from.0), (from.1, to.1 - from.1)] {
        if step.is_nan() || (step == 0.0 && !(0.0..=1.0).contains(&start)) {
            return None;
        }
        if step != 0.0 {
            let (a, b) = (-start / step, (1.0 - start) / step);
            (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
        }
    }
    let at = |share: f64| {
        if share == 1.0 { to } else { (from.0 + share * (to.0 - from.0), from.1 + share * (to.1 - from.1)) }
    };
    (enter <= leave).then(|| (at(enter), at(leave)))
}
