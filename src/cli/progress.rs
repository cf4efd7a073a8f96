//! A progress bar on standard error. WebAssembly has no clock to draw one by, so there the host draws it.

#[cfg(not(target_family = "wasm"))]
mod drawn {
    use indicatif::{ProgressBar, ProgressStyle};

    pub struct Bar(Option<ProgressBar>);

    impl Bar {
        /// `template` is one of `indicatif`'s.
        pub fn new(is_shown: bool, template: &str) -> Self {
            let style = || ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
            Self(is_shown.then(|| ProgressBar::no_length().with_style(style())))
        }

        pub fn show(&self, done: u64, all: u64) {
            if let Some(bar) = &self.0 {
                bar.set_length(all);
                bar.set_position(done);
            }
        }

        /// Takes it off the screen while `write` runs.
        pub fn suspend<R>(&self, write: impl FnOnce() -> R) -> R {
            match &self.0 {
                Some(bar) => bar.suspend(write),
                None => write(),
            }
        }

        pub fn clear(&self) {
            self.0.iter().for_each(ProgressBar::finish_and_clear);
        }
    }
}

#[cfg(target_family = "wasm")]
mod drawn {
    use crate::cli::system::system;

    pub struct Bar {
        is_shown: bool,
    }

    impl Bar {
        pub fn new(is_shown: bool, _template: &str) -> Self {
            Self { is_shown }
        }

        pub fn show(&self, done: u64, all: u64) {
            if self.is_shown {
                system().show_progress((100 * done).checked_div(all));
            }
        }

        pub fn suspend<R>(&self, write: impl FnOnce() -> R) -> R {
            self.clear();
            write()
        }

        pub fn clear(&self) {
            system().show_progress(None);
        }
    }
}

pub use drawn::Bar;

/// For work whose steps have no name.
pub const PLAIN: &str = "{wide_bar} {pos}/{len}";
