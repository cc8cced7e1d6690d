//! Models as files that need no rbfront.

mod about;
mod onnx;
mod protobuf;
mod recipe;
mod source;

use std::path::Path;

use self::recipe::Recipe;
use crate::error::{Error, Result, invalid};
use crate::model::Model;

/// What a model can be exported to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// C99 that needs only `math.h` and allocates nothing.
    C,
    /// One module with no dependencies.
    Rust,
    /// One module on NumPy.
    Python,
    /// A graph of standard operators in double precision.
    Onnx,
}

impl Language {
    /// Every language, with its name on the command line.
    pub const ALL: [(&'static str, Self); 4] =
        [("c", Self::C), ("rust", Self::Rust), ("python", Self::Python), ("onnx", Self::Onnx)];
}

impl std::str::FromStr for Language {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = Self::ALL.iter().find(|(known, _)| *known == name).map(|(_, language)| *language);
        found.ok_or_else(|| invalid!("there is no language {name:?}; choose c, rust, python or onnx"))
    }
}

/// The stem of a file as a C identifier: NAME in its `NAME_predict`.
///
/// ```
/// assert_eq!(rbfront::export::identifier("out/2nd model.c".as_ref()), "_2nd_model");
/// ```
pub fn identifier(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let name = stem.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    if name.starts_with(|first: char| first.is_ascii_digit()) { format!("_{name}") } else { name }
}

impl Model {
    /// Writes a file that computes [`predict_row`](Self::predict_row), preprocessing included. It lists its inputs
    /// and outputs, and holds a few rows with their answers.
    ///
    /// ```
    /// # use rbfront::prelude::*;
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("strength.c");
    /// let model = AutoFit::new().max_units(2).fit(&Builtin::Concrete.samples()?)?.best()?;
    /// model.export(Language::C, &path)?;
    /// assert!(std::fs::read_to_string(path)?.contains("void strength_predict("));
    /// # Ok::<(), rbfront::Error>(())
    /// ```
    pub fn export(&self, language: Language, path: impl AsRef<Path>) -> Result<()> {
        export(self, language, path.as_ref())
    }
}

fn export(model: &Model, language: Language, path: &Path) -> Result<()> {
    let (recipe, name) = (Recipe::of(model)?, identifier(path));
    let bytes = match language {
        Language::C => source::C.write(&recipe, &name)?.into_bytes(),
        Language::Rust => source::RUST.write(&recipe, &name)?.into_bytes(),
        Language::Python => source::PYTHON.write(&recipe, &name)?.into_bytes(),
        Language::Onnx => onnx::write(&recipe, &name),
    };
    crate::files::write_with(path, &mut |out| Ok(out.write_all(&bytes)?))
}
