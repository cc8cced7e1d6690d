//! From a problem to its front: by the default's teachers and student, or by one algorithm alone.

mod one_method;
mod outcome;
mod teachers_and_student;

pub use self::one_method::by_one_method;
pub use self::outcome::{Outcome, TeacherResult};
pub use self::teachers_and_student::by_teachers_and_student;
