use rbfront::prelude::*;

use crate::common::*;

#[test]
fn any_values_can_be_drawn() {
    let awkward: [&[f64]; 8] = [
        &[],
        &[0.0],
        &[5.0, 5.0],
        &[f64::NAN, 1.0],
        &[f64::INFINITY, -1.0],
        &[-1e308, 1e308],
        &[1e-320, 2e-320],
        &[1.0, 1.0 + 1e-15],
    ];
    for values in awkward {
        let figure = Figure::new("x", "y")
            .line("line", values, values)
            .points("points", values, values)
            .band(values, values, values);
        for figure in [figure.log_x().log_y(), figure] {
            assert!(!figure.svg().unwrap().contains("NaN"));
        }
    }
}

#[test]
fn a_figure_that_cannot_be_drawn_says_why() {
    assert_fails(Figure::new("x", "y").line("a", &[1.0], &[]).svg(), "1 values of x but 0 of y");
    assert_fails(Figure::new("x", "y").x_range(0.0, f64::INFINITY).svg(), "cannot run from");
    assert_fails(Figure::new("x", "y").size(0, 100_000).svg(), "240 to 4000");
}

#[test]
fn a_figure_is_not_saved_under_another_formats_name() {
    let (folder, figure) = (tempfile::tempdir().unwrap(), Figure::new("x", "y"));
    for name in ["figure.png", "figure.PDF", "figure.svg.gz"] {
        assert_fails(figure.save(folder.path().join(name)), "only as SVG");
        assert!(!folder.path().join(name).exists());
    }
    for name in ["figure.svg", "figure.SVG", "figure"] {
        figure.save(folder.path().join(name)).unwrap();
        assert_eq!(std::fs::read_to_string(folder.path().join(name)).unwrap(), figure.svg().unwrap());
    }
}

#[test]
fn labels_stay_text() {
    let svg = Figure::new("<b>", "a & b").title("</svg><script>").line("\u{1}\"x\"", &[0.0], &[0.0]).svg().unwrap();
    assert!(
        svg.contains("&lt;script&gt;") && svg.contains("a &amp; b") && !svg.contains("<b>") && !svg.contains('\u{1}')
    );
}

#[test]
fn a_dense_scatter_is_thinned_and_says_so() {
    let svg = waves(0, 50_000, 1, 1).plot().svg().unwrap();
    assert!(svg.contains("thinned to 2000 of 50000") && svg.matches("<circle").count() <= 2001);
}
