//! Our learners through linfa's `Fit` and `Predict`, and linfa's datasets as our data.

use std::marker::PhantomData;

use linfa::DatasetBase;
use linfa::dataset::AsTargets;
use linfa::traits::{Fit, PredictInplace};
use ndarray::{Array, Array1, Array2, ArrayBase, Data, Dimension, Ix2};

use crate::data::{Examples, Roles, Samples};
use crate::error::{Error, Result, ensure};
use crate::fit::AutoFit;
use crate::model::Model;
use crate::numeric::Matrix;
use crate::table::{Table, Values};

/// Any of our fits as a linfa estimator.
///
/// ```
/// # use rbfront::prelude::*;
/// use rbfront::linfa::prelude::*;
/// use rbfront::ndarray::{Array1, Array2};
///
/// let x = Array2::from_shape_fn((40, 1), |(row, _)| row as f64 / 10.0);
/// let dataset = Dataset::new(x.clone(), x.column(0).mapv(f64::sin));
/// let predicted: Array1<f64> = AutoFit::new().linfa().fit(&dataset)?.predict(&x);
/// assert!(predicted.r2(&dataset)? > 0.999);
/// # Ok::<(), rbfront::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct LinfaLearner(AutoFit);

/// A model for linfa's `Predict`, whose targets are `T`.
///
/// linfa's trait cannot return an error, so records of the wrong width panic there, as they do in linfa's own
/// models. [`try_predict`](Self::try_predict) returns that error instead.
#[derive(Clone, Debug)]
pub struct LinfaModel<T> {
    /// The model, whose inputs are `x1`, `x2`, … and whose targets are `y1`, `y2`, …
    pub model: Model,
    columns: usize,
    targets: PhantomData<T>,
}

/// The targets that a linfa dataset may have: one number, several numbers, or a class number per row.
pub trait LinfaTargets: Sized {
    /// Whether they are classes.
    const CLASSES: bool;

    /// The array with these columns.
    fn from_columns(columns: &[Vec<f64>]) -> Self;

    /// One column per target.
    fn to_columns(&self) -> Vec<Vec<f64>>;
}

impl LinfaTargets for Array1<f64> {
    const CLASSES: bool = false;

    fn from_columns(columns: &[Vec<f64>]) -> Self {
        columns.concat().into()
    }

    fn to_columns(&self) -> Vec<Vec<f64>> {
        vec![self.to_vec()]
    }
}

impl LinfaTargets for Array1<usize> {
    const CLASSES: bool = true;

    fn from_columns(columns: &[Vec<f64>]) -> Self {
        columns.concat().into_iter().map(|class| class as usize).collect()
    }

    fn to_columns(&self) -> Vec<Vec<f64>> {
        vec![self.iter().map(|&class| class as f64).collect()]
    }
}

impl LinfaTargets for Array2<f64> {
    const CLASSES: bool = false;

    fn from_columns(columns: &[Vec<f64>]) -> Self {
        Self::from_shape_fn((columns.first().map_or(0, Vec::len), columns.len()), |(row, column)| columns[column][row])
    }

    fn to_columns(&self) -> Vec<Vec<f64>> {
        self.columns().into_iter().map(|column| column.to_vec()).collect()
    }
}

fn named(letter: char, columns: Vec<Vec<f64>>) -> Vec<(String, Values)> {
    columns
        .into_iter()
        .zip(1..)
        .map(|(column, number): (_, usize)| (format!("{letter}{number}"), Values::Numbers(column)))
        .collect()
}

fn samples(x: Vec<Vec<f64>>, y: Vec<Vec<f64>>, classes: bool) -> Result<Samples> {
    let targets = named('y', y);
    let roles = targets.iter().fold(Roles::new().classify(classes), |roles, (name, _)| roles.target(name));
    roles.apply(&Table::new([named('x', x), targets].concat())?)
}

impl Samples {
    /// A linfa dataset, with inputs `x1`, `x2`, … and targets `y1`, `y2`, … NaN is a missing value.
    pub fn from_dataset<D: Data<Elem = f64>, T: AsTargets>(dataset: &DatasetBase<ArrayBase<D, Ix2>, T>) -> Result<Self>
    where
        T::Elem: Clone,
        Array<T::Elem, T::Ix>: LinfaTargets,
    {
        samples(
            dataset.records().to_owned().to_columns(),
            dataset.as_targets().to_owned().to_columns(),
            <Array<T::Elem, T::Ix>>::CLASSES,
        )
    }
}

impl Examples {
    /// A linfa dataset of numbers, as it is.
    pub fn from_dataset<D: Data<Elem = f64>, T: AsTargets<Elem = f64>>(
        dataset: &DatasetBase<ArrayBase<D, Ix2>, T>,
    ) -> Result<Self>
    where
        Array<f64, T::Ix>: LinfaTargets,
    {
        Self::new(dataset.records().view().into(), Matrix::from_columns(&dataset.as_targets().to_owned().to_columns())?)
    }
}

impl AutoFit {
    /// This fit as a linfa estimator.
    pub fn linfa(self) -> LinfaLearner {
        LinfaLearner(self)
    }
}

impl<D: Data<Elem = f64>, T: AsTargets> Fit<ArrayBase<D, Ix2>, T, Error> for LinfaLearner
where
    T::Elem: Clone,
    Array<T::Elem, T::Ix>: LinfaTargets,
{
    type Object = LinfaModel<Array<T::Elem, T::Ix>>;

    fn fit(&self, dataset: &DatasetBase<ArrayBase<D, Ix2>, T>) -> Result<Self::Object> {
        Ok(LinfaModel {
            model: self.0.fit(&Samples::from_dataset(dataset)?)?.best()?,
            columns: dataset.records().ncols(),
            targets: PhantomData,
        })
    }
}

impl<T: LinfaTargets> LinfaModel<T> {
    /// The predictions for each row of `records`.
    pub fn try_predict<D: Data<Elem = f64>>(&self, records: &ArrayBase<D, Ix2>) -> Result<T> {
        Ok(T::from_columns(&predicted_columns(&self.model, self.columns, records.to_owned().to_columns())?))
    }
}

fn predicted_columns(model: &Model, width: usize, records: Vec<Vec<f64>>) -> Result<Vec<Vec<f64>>> {
    ensure!(records.len() == width, "the model was fitted on {width} columns, but the records have {}", records.len());
    let answers = model.predict(&Table::new(named('x', records))?)?.columns().into_iter();
    let numbers = |(_, values)| match values {
        Values::Numbers(numbers) => numbers,
        classes => (0..classes.rows()).map(|row| classes.text(row).parse().unwrap_or(f64::NAN)).collect(),
    };
    Ok(answers.take(model.target_names().len()).map(numbers).collect())
}

impl<D: Data<Elem = f64>, E, I: Dimension> PredictInplace<ArrayBase<D, Ix2>, Array<E, I>> for LinfaModel<Array<E, I>>
where
    Array<E, I>: LinfaTargets,
{
    fn predict_inplace(&self, records: &ArrayBase<D, Ix2>, targets: &mut Array<E, I>) {
        *targets = self.try_predict(records).unwrap_or_else(|error| panic!("{error}"));
    }

    fn default_target(&self, records: &ArrayBase<D, Ix2>) -> Array<E, I> {
        Array::from_columns(&vec![vec![0.0; records.nrows()]; self.model.target_names().len()])
    }
}
