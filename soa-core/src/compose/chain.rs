//! Several views under one index.

use alloc::vec::{self, Vec};
use core::iter::Flatten;

use crate::slice::AnyView;
use crate::{Mut, Ref, Soa, ViewMut};

/// Several [`View`](crate::View)s, or several [`ViewMut`]s, under one index.
///
/// An index is found by binary search among the views. For the tuned loops, run them on each of
/// [`views`](Self::views).
///
/// ```
/// use soa_core::{Chain, SoaVec};
///
/// let (barrel, endcap) = (SoaVec::from([1_u8, 2]), SoaVec::from([3]));
/// let all = Chain::new([barrel.view(), endcap.view()]);
/// assert_eq!((all.len(), *all.at(2), all.locate(2)), (3, 3, Some((1, 0))));
/// ```
#[derive(Clone, Debug)]
pub struct Chain<V> {
    views: Vec<V>,
    /// The index of each view's first row, and then the length.
    starts: Vec<usize>,
}

impl<V: AnyView> Chain<V> {
    /// The rows of `views`, in order. Any of them may be empty.
    ///
    /// # Panics
    ///
    /// If they have more than `usize::MAX` rows in all.
    pub fn new(views: impl IntoIterator<Item = V>) -> Self {
        let (views, mut starts) = (Vec::from_iter(views), Vec::from([0_usize]));
        for (i, view) in views.iter().enumerate() {
            starts.push(starts[i].checked_add(view.len()).expect("capacity overflow"));
        }
        Self { views, starts }
    }

    /// The number of rows in all.
    pub fn len(&self) -> usize {
        self.starts[self.views.len()]
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The views.
    pub fn views(&self) -> &[V] {
        &self.views
    }

    /// Which view holds row `index`, and its index there; or `None` if it is out of bounds.
    #[inline]
    pub fn locate(&self, index: usize) -> Option<(usize, usize)> {
        let view = self.starts.partition_point(|&start| start <= index) - 1;
        (view < self.views.len()).then(|| (view, index - self.starts[view]))
    }

    #[inline]
    #[track_caller]
    fn expect(&self, index: usize) -> (usize, usize) {
        let Some(place) = self.locate(index) else {
            panic!("index out of bounds: the len is {} but the index is {index}", self.len())
        };
        place
    }

    /// Row `index`, or `None` if it is out of bounds.
    #[inline]
    pub fn get(&self, index: usize) -> Option<Ref<'_, V::Row>> {
        self.locate(index).map(|(view, row)| self.views[view].at(row))
    }

    /// Row `index`.
    ///
    /// # Panics
    ///
    /// If `index` is out of bounds.
    #[inline]
    #[track_caller]
    pub fn at(&self, index: usize) -> Ref<'_, V::Row> {
        let (view, row) = self.expect(index);
        self.views[view].at(row)
    }

    /// An iterator over the rows.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Ref<'_, V::Row>> {
        self.views.iter().flat_map(|view| view.iter())
    }
}

impl<T: Soa> Chain<ViewMut<'_, T>> {
    /// The mutable form of [`get`](Self::get).
    #[inline]
    pub fn get_mut(&mut self, index: usize) -> Option<Mut<'_, T>> {
        self.locate(index).map(|(view, row)| self.views[view].at_mut(row))
    }

    /// The mutable form of [`at`](Self::at).
    #[inline]
    #[track_caller]
    pub fn at_mut(&mut self, index: usize) -> Mut<'_, T> {
        let (view, row) = self.expect(index);
        self.views[view].at_mut(row)
    }

    /// The mutable form of [`views`](Self::views).
    pub fn views_mut(&mut self) -> impl ExactSizeIterator<Item = ViewMut<'_, T>> {
        self.views.iter_mut().map(ViewMut::reborrow)
    }

    /// The mutable form of [`iter`](Self::iter).
    pub fn iter_mut(&mut self) -> impl DoubleEndedIterator<Item = Mut<'_, T>> {
        self.views.iter_mut().flat_map(ViewMut::reborrow)
    }
}

impl<V: AnyView> FromIterator<V> for Chain<V> {
    fn from_iter<I: IntoIterator<Item = V>>(views: I) -> Self {
        Self::new(views)
    }
}

impl<V: AnyView> IntoIterator for Chain<V> {
    type Item = V::Item;
    type IntoIter = Flatten<vec::IntoIter<V>>;

    fn into_iter(self) -> Self::IntoIter {
        self.views.into_iter().flatten()
    }
}
