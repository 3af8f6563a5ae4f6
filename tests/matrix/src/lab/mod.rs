//! A rig with its world, for a provider's ordinary tests. What takes no name is about the cluster "lab".

mod asking;
mod looking;
mod operating;

use keelyard_operations::AccountFields;

use crate::{Faults, Rig, World};

pub struct Lab<W> {
    pub rig: Rig,
    pub world: W,
}

impl<W: World> Lab<W> {
    pub fn run<T>(world: impl FnOnce(Faults) -> W, test: impl AsyncFnOnce(Self) -> T) -> T {
        Rig::run_in(world, async |rig, world| test(Self { rig, world }).await)
    }

    pub fn account(&self) -> AccountFields {
        self.rig.now(|| self.world.account()).unwrap()
    }
}

/// Declares a [`Lab`] of a test binary's own, to which it can add methods.
#[macro_export]
macro_rules! own_lab {
    ($name:ident, $world:ty) => {
        pub struct $name($crate::Lab<$world>);

        impl $name {
            pub fn run(world: impl FnOnce($crate::Faults) -> $world, test: impl AsyncFnOnce(Self)) {
                $crate::Lab::run(world, async |lab| test(Self(lab)).await);
            }
        }

        impl std::ops::Deref for $name {
            type Target = $crate::Lab<$world>;

            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }

        impl std::ops::DerefMut for $name {
            fn deref_mut(&mut self) -> &mut Self::Target {
                &mut self.0
            }
        }
    };
}
