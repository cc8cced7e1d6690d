//! Self-contained HTML pages. This is the only user of tera.

mod grid;
mod reproduction;

use serde::Serialize;

pub(crate) use self::grid::Grid;
use crate::error::{Result, invalid};

/// tera escapes only templates whose names end in `.html`.
const TEMPLATES: [(&str, &str); 4] = [
    ("page.html", include_str!("../../templates/page.html")),
    ("style.css", include_str!("../../templates/style.css")),
    ("grid.html", include_str!("../../templates/grid.html")),
    ("reproduction.html", include_str!("../../templates/reproduction.html")),
];

fn render(name: &str, context: &impl Serialize) -> Result<String> {
    let mut tera = tera::Tera::new();
    let page =
        tera.add_raw_templates(TEMPLATES).and_then(|()| tera.render(name, &tera::Context::from_serialize(context)?));
    page.map_err(|error| invalid!("the template {name} failed: {error}"))
}
