//! Gives up a check whose text is out of date. A frontend asks between its steps and in its long loops.

use std::cell::{Cell, RefCell};

/// Says whether the result is no longer wanted.
pub type StaleTest = Box<dyn FnMut() -> bool>;

thread_local! {
    static IS_STALE: RefCell<Option<StaleTest>> = const { RefCell::new(None) };
    static IS_INTERRUPTED: Cell<bool> = const { Cell::new(false) };
}

/// An `Err` holds what `work` made of the part that it read, which says nothing about the text.
pub fn interruptible<T>(is_stale: Option<StaleTest>, work: impl FnOnce() -> T) -> Result<T, T> {
    IS_STALE.set(is_stale);
    let result = work();
    IS_STALE.set(None);
    if IS_INTERRUPTED.take() { Err(result) } else { Ok(result) }
}

/// Once true, it stays so until the work ends.
pub fn is_interrupted() -> bool {
    IS_INTERRUPTED.set(IS_INTERRUPTED.get() || IS_STALE.with_borrow_mut(|test| test.as_mut().is_some_and(|it| it())));
    IS_INTERRUPTED.get()
}
