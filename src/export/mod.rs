//! Models as files that need no rbfront.

mod about;
mod check;
mod expression;
mod formulas;
mod graph;
mod onnx;
mod printer;
mod protobuf;
mod recipe;
mod rounding;
mod single;
mod source;
mod uncertainty;

use std::cell::Cell;
use std::path::{Path, PathBuf};

use self::check::Check;
use self::recipe::Recipe;
pub use self::rounding::Rounding;
use self::source::Source;
use self::uncertainty::Uncertainty;
use crate::error::{Error, Result, ensure, invalid};
use crate::files;
use crate::model::{Model, check_level};
use crate::text::{count, list};

/// What a model can be exported to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// C99 that needs only `math.h` and allocates nothing.
    C,
    /// One module with no dependencies.
    Rust,
    /// One module on NumPy.
    Python,
    /// A graph of standard operators.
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

/// Writes a file that computes [`Model::predict_row`], preprocessing included, and also the intervals and the
/// `extrapolated` flag. It lists its inputs and outputs, and holds a few rows with their answers.
///
/// ```
/// # use rbfront::prelude::*;
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("strength.c");
/// let model = AutoFit::new().max_bytes(400).fit(&Builtin::Concrete.samples()?)?.best()?;
/// let exported = Export::to(Language::C).float(true).write(&model, &path)?;
/// assert!(exported.bytes <= 400 && exported.roundings[0].worst < 0.001);
/// assert!(std::fs::read_to_string(path)?.contains("void strength_predict(const float *"));
/// # Ok::<(), rbfront::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Export {
    language: Language,
    is_single: bool,
    level: Option<f64>,
    has_all_outputs: bool,
}

/// What an export wrote. It prints as a few sentences.
#[derive(Clone, Debug)]
pub struct Exported {
    /// The file, and for C its header.
    pub files: Vec<PathBuf>,
    /// The size of the constants that a prediction needs, in source code.
    pub bytes: usize,
    /// In single precision, what that does to each output.
    pub roundings: Vec<Rounding>,
    sentences: Vec<String>,
}

/// All that a file is written from.
struct Plan<'a> {
    model: &'a Model,
    name: String,
    recipe: Recipe,
    uncertainty: Uncertainty,
    check: Check,
    level: f64,
    precision: Precision,
}

struct Precision {
    is_single: bool,
    /// A constant that was too large for a `float`.
    overflow: Cell<Option<f64>>,
}

impl Precision {
    fn narrowed(&self, number: f64) -> f32 {
        if number.is_finite() && (number as f32).is_infinite() {
            self.overflow.set(Some(number));
        }
        number as f32
    }

    fn check(&self) -> Result<()> {
        let complaint = |number| invalid!("the model holds {number:e}, which no float can; export it without --float");
        self.overflow.get().map(complaint).map_or(Ok(()), Err)
    }
}

impl Export {
    /// In double precision, with 90% intervals.
    pub fn to(language: Language) -> Self {
        Self { language, is_single: false, level: None, has_all_outputs: false }
    }

    /// Uses single precision throughout, in C, Rust or ONNX. A model that this would move too far is refused.
    pub fn float(self, float: bool) -> Self {
        Self { is_single: float, ..self }
    }

    /// The share of new rows that the intervals hold.
    pub fn interval(self, level: f64) -> Self {
        Self { level: Some(level), ..self }
    }

    /// Gives an ONNX graph the intervals and the flag too, as [`interval`](Self::interval) also does. Unlike a function,
    /// an output costs time when it is not used.
    pub fn all_outputs(self, all: bool) -> Self {
        Self { has_all_outputs: all, ..self }
    }

    /// Writes the file. C gets a header beside it, unless a file of another origin has that name.
    pub fn write(&self, model: &Model, path: impl AsRef<Path>) -> Result<Exported> {
        self.write_to(model, path.as_ref())
    }

    fn plan<'a>(&self, model: &'a Model, path: &Path) -> Result<Plan<'a>> {
        ensure!(Usage: !self.is_single || self.language != Language::Python, "--float is for C, Rust and ONNX");
        ensure!(
            self.language != Language::C || path.file_stem().is_none_or(std::ffi::OsStr::is_ascii),
            "the name of {} also names its C functions; give it one in ASCII",
            path.display()
        );
        self.level.map_or(Ok(()), |level| check_level(model, level))?;
        let (recipe, level) = (Recipe::of(model, self.is_single), self.level.unwrap_or(0.9));
        Ok(Plan {
            name: identifier(path),
            uncertainty: Uncertainty::of(model, level, self.is_single),
            check: Check::of(model, &recipe, self.is_single)?,
            precision: Precision { is_single: self.is_single, overflow: Cell::new(None) },
            model,
            recipe,
            level,
        })
    }

    fn write_to(&self, model: &Model, path: &Path) -> Result<Exported> {
        let (plan, is_c) = (self.plan(model, path)?, self.language == Language::C);
        let header = files::beside(path, "h").filter(|header| is_c && header != path);
        let is_ours = |header: &PathBuf| files::is_free_or_starts(header, &format!("// {}", about::OPENING));
        let (header, foreign): (Vec<_>, Vec<_>) = header.into_iter().partition(is_ours);
        let paths: Vec<PathBuf> = [path.into()].into_iter().chain(header).collect();
        let templates: &[&str] = match self.language {
            Language::C => &["model.c", "model.h"],
            Language::Rust => &["model.rs"],
            Language::Python => &["model.py"],
            Language::Onnx => &[],
        };
        if templates.is_empty() {
            let bytes = onnx::write(&plan, self.has_all_outputs || self.level.is_some());
            plan.precision.check()?;
            files::write_with(path, &mut |out| Ok(out.write_all(&bytes)?))?;
        } else {
            let source = Source::of(&plan, self.language);
            plan.precision.check()?;
            let texts =
                paths.iter().zip(templates).map(|(path, template)| Ok((path.clone(), source.render(template)?)));
            files::write_all(&texts.collect::<Result<Vec<_>>>()?)?;
        }
        // Words of bits are as wide in either precision.
        let of_features =
            model.network().curves().iter().map(|curve| model.encoder.features[curve.input].transform.words());
        let words = model.network().tables().words() + of_features.sum::<usize>();
        let bytes = if self.is_single { model.bytes() } else { 2 * model.bytes() - 4 * words };
        let mut sentences = vec![format!(
            "Wrote {}: {} takes {} and gives {}.",
            list(paths.iter().map(|path| path.display())),
            if is_c { format!("{}_predict", plan.name) } else { "it".into() },
            count(model.input_names().len(), "input"),
            count(model.output_names().len(), "output")
        )];
        sentences.push(match self.language {
            Language::Onnx => {
                format!("The model has {bytes} bytes of constants; the graph adds its zeros and operators.")
            }
            _ => format!("A prediction needs {bytes} bytes of constants."),
        });
        sentences.extend(about::missing_codes(model).filter(|_| self.language != Language::Python));
        let roundings = plan.check.roundings;
        let nearest = roundings.iter().max_by(|a, b| (a.worst / a.allowed).total_cmp(&(b.worst / b.allowed)));
        sentences.extend(nearest.map(|rounding| format!("Within the training ranges, {rounding}.")));
        let kept = |header: &PathBuf| format!("{} is not from rbfront, so it was kept as it is.", header.display());
        sentences.extend(foreign.iter().map(kept));
        Ok(Exported { files: paths, bytes, roundings, sentences })
    }
}

impl std::fmt::Display for Exported {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.sentences.join("\n"))
    }
}

impl Model {
    /// Short for [`Export::to`] and [`Export::write`].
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
        Export::to(language).write(self, path).map(drop)
    }
}
