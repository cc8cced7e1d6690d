//! Where the names beside points go, so that none hides another.

use super::legend::LETTER_WIDTH;

const HEIGHT: f64 = 14.0;
const GAP: f64 = 8.0;

type Pixel = (f64, f64);

#[derive(Clone, Copy)]
struct Area {
    left: f64,
    right: f64,
    middle: f64,
    height: f64,
}

impl Area {
    fn meets(&self, other: &Self) -> bool {
        self.left < other.right
            && other.left < self.right
            && (self.middle - other.middle).abs() < 0.5 * (self.height + other.height)
    }
}

/// For each named point, the end of its name that is nearest to it: the first free place, ever further up or down.
pub fn place(points: &[(Pixel, &str)], top_left: Pixel, bottom_right: Pixel) -> Vec<Pixel> {
    let dot = |&((x, y), _): &(Pixel, &str)| Area { left: x - 4.0, right: x + 4.0, middle: y, height: 8.0 };
    let mut taken: Vec<Area> = points.iter().map(dot).collect();
    let mut place_one = |&((x, y), name): &(Pixel, &str)| {
        let width = 0.9 * LETTER_WIDTH * name.chars().count() as f64;
        let shifts =
            (0..80).map(|step| 0.5 * HEIGHT * f64::from((step + 1) / 2) * if step % 2 == 0 { 1.0 } else { -1.0 });
        let areas = shifts.flat_map(|shift| {
            let gap = GAP + 0.3 * shift.abs().min(40.0);
            [x + gap, x - gap - width].map(|left| Area { left, right: left + width, middle: y + shift, height: HEIGHT })
        });
        let inside = |area: &Area| {
            top_left.0 <= area.left
                && area.right <= bottom_right.0
                && (top_left.1 + 0.3 * HEIGHT..bottom_right.1 - 0.5 * HEIGHT).contains(&area.middle)
        };
        let free = areas.filter(inside).find(|area| !taken.iter().any(|other| area.meets(other)));
        taken.extend(free);
        free.map_or((x + GAP, y), |area| (if area.left > x { area.left } else { area.right }, area.middle))
    };
    points.iter().map(&mut place_one).collect()
}
