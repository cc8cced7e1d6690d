//! A user's own page.

use std::path::Path;

use serde::Serialize;

use super::view::Rendered;
use super::{Show, View};
use crate::error::Result;

/// The most rows of one table on a page.
const ROWS: usize = 200;

/// Text, tables and figures gathered into one self-contained HTML page.
///
/// ```
/// # use rbfront::prelude::*;
/// let data = Sinc::new().draw(1)?;
/// let page = Report::new("Noise").heading("The data").text("One draw.").show(&data.train.plot(), "The training rows.");
/// assert!(page.html()?.contains("<svg"));
/// # Ok::<(), rbfront::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Report {
    title: String,
    parts: Vec<Part>,
    template: Option<String>,
}

#[derive(Clone, Debug)]
struct Part {
    heading: String,
    view: Result<View>,
    caption: String,
}

#[derive(Serialize)]
struct Page<'a> {
    title: &'a str,
    blocks: Vec<Block<'a>>,
}

#[derive(Serialize)]
struct Block<'a> {
    heading: &'a str,
    #[serde(flatten)]
    content: Rendered,
    caption: &'a str,
}

impl Report {
    /// An empty page.
    pub fn new(title: &str) -> Self {
        Self { title: title.into(), parts: Vec::new(), template: None }
    }

    /// Adds a heading.
    pub fn heading(&self, heading: &str) -> Self {
        self.push(heading, Ok(View::default()), "")
    }

    /// Adds a paragraph. It stays text, whatever it holds.
    pub fn text(&self, text: &str) -> Self {
        self.push("", Ok(View::saying(text)), "")
    }

    /// Adds a figure, a table or any other result as a notebook shows it, with a caption that may be empty.
    pub fn show(&self, result: &dyn Show, caption: &str) -> Self {
        self.push("", result.view(), caption)
    }

    /// Uses this tera template in place of ours.
    ///
    /// It gets `title` and `blocks`. Each block has `heading`, `text` (a list of paragraphs), `svg`, `table`, `cut`
    /// and `caption`, empty where there is none. All is escaped, so `svg` and `table` need `| safe`. It may
    /// extend `page.html`, whose blocks are `title` and `body`.
    pub fn template(&self, template: &str) -> Self {
        Self { template: Some(template.into()), ..self.clone() }
    }

    /// The page.
    pub fn html(&self) -> Result<String> {
        let mut blocks = Vec::new();
        for Part { heading, view, caption } in &self.parts {
            blocks.push(Block { heading, content: view.as_ref().map_err(Clone::clone)?.render(ROWS)?, caption });
        }
        let page = Page { title: &self.title, blocks };
        match &self.template {
            Some(template) => super::render_own(template, &page),
            None => super::render("report.html", &page),
        }
    }

    /// Writes the page.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        crate::files::write(path.as_ref(), &self.html()?)
    }

    fn push(&self, heading: &str, view: Result<View>, caption: &str) -> Self {
        let mut report = self.clone();
        report.parts.push(Part { heading: heading.into(), view, caption: caption.into() });
        report
    }
}

impl Show for Report {
    fn view(&self) -> Result<View> {
        Ok(View::saying(format!(
            "The report {:?}, of {}. Its `save` writes the page.",
            self.title,
            crate::text::count(self.parts.len(), "part")
        )))
    }
}
