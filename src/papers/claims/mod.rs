//! Each paper's claims, with the rule that decides each and the evidence of this run.

mod first;
mod second;

use serde::Serialize;

use super::complexity::FirstPaper;
use super::units::SecondPaper;

/// Whether a claim holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// It holds as stated.
    Reproduced,
    /// It holds in a weaker form, or only after a correction.
    Partly,
    /// The evidence does not support it.
    NotReproduced,
}

impl Verdict {
    fn from_tests(in_full: bool, in_part: bool) -> Self {
        match (in_full, in_part) {
            (true, _) => Self::Reproduced,
            (false, true) => Self::Partly,
            (false, false) => Self::NotReproduced,
        }
    }
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Reproduced => "reproduced",
            Self::Partly => "partly",
            Self::NotReproduced => "not reproduced",
        })
    }
}

/// One claim of a paper, judged.
#[derive(Clone, Debug, Serialize)]
pub struct Claim {
    /// A short, stable name.
    pub id: &'static str,
    /// 1 or 2.
    pub paper: u8,
    /// What the paper says.
    pub claim: &'static str,
    /// What the rule gives.
    pub verdict: Verdict,
    /// How the verdict is decided.
    pub rule: &'static str,
    /// What this run measured.
    pub evidence: String,
    /// The anchor of the figure or table on the page.
    pub figure: &'static str,
}

pub fn judge(first: &FirstPaper, second: &SecondPaper) -> Vec<Claim> {
    [first::claims(first), second::claims(second)].concat()
}
