//! The numbers of a tab's controls. What a new page repeats from the last one, such as a menu, keeps its numbers.

use std::collections::{HashMap, VecDeque};

use super::Control;
use crate::frame::FrameId;

const MAX_NUMBERS: usize = 20_000;
/// Two pages that share fewer controls than this do so by chance.
const MIN_REPEATED: usize = 4;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Identity {
    pub frame: FrameId,
    pub document: String,
    pub id: u32,
}

/// What makes a control the same on another page.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
struct Label {
    role: String,
    name: String,
    context: Option<String>,
    anchor: String,
}

impl Label {
    fn of(control: &Control) -> Self {
        let Control { role, name, context, anchor, .. } = control;
        Self { role: role.clone(), name: name.clone(), context: context.clone(), anchor: anchor.clone() }
    }
}

#[derive(Default)]
pub struct Numbers {
    document: String,
    origin: Option<url::Origin>,
    meanings: HashMap<u32, Identity>,
    given: HashMap<Identity, u32>,
    /// The numbers in the order in which they were given.
    order: VecDeque<u32>,
    labels: HashMap<u32, Label>,
    /// How many of the first numbers in `order` came from the last page.
    carried: usize,
    last: u32,
}

impl Numbers {
    pub(super) fn meaning(&self, number: u32) -> Option<&Identity> {
        self.meanings.get(&number)
    }

    pub(super) fn is_carried(&self, number: u32) -> bool {
        self.order.iter().take(self.carried).any(|&carried| carried == number)
    }

    /// Starts afresh if the tab shows another document, whose first `controls` these are.
    pub(super) fn enter(&mut self, frame: &str, document: &str, url: &str, controls: &[Control]) {
        if self.document == document {
            return;
        }
        let origin = url::Url::parse(url).ok().map(|url| url.origin());
        let earlier = std::mem::replace(self, Self { document: document.into(), origin, ..Self::default() });
        if earlier.origin != self.origin {
            return;
        }
        let mut free: HashMap<_, VecDeque<_>> = HashMap::new();
        for number in earlier.order {
            free.entry(&earlier.labels[&number]).or_default().push_back(number);
        }
        let repeated: Vec<_> = controls
            .iter()
            .filter_map(|control| Some((control, free.get_mut(&Label::of(control))?.pop_front()?)))
            .collect();
        if repeated.len() >= MIN_REPEATED {
            self.carried = repeated.len();
            for (control, number) in repeated {
                self.give(Identity { frame: frame.into(), document: document.into(), id: control.number }, number);
            }
        }
    }

    /// The number of a control, which is the lowest free one if the control is new.
    pub(super) fn of(&mut self, identity: Identity, control: &Control) -> u32 {
        let number = self.given.get(&identity).copied().unwrap_or_else(|| {
            self.last = (self.last + 1..).find(|number| !self.meanings.contains_key(number)).unwrap_or_default();
            self.give(identity, self.last);
            self.last
        });
        self.labels.insert(number, Label::of(control));
        number
    }

    fn give(&mut self, identity: Identity, number: u32) {
        self.meanings.insert(number, identity.clone());
        self.given.insert(identity, number);
        self.order.push_back(number);
        if self.order.len() > MAX_NUMBERS
            && let Some(oldest) = self.order.pop_front()
        {
            self.carried = self.carried.saturating_sub(1);
            self.labels.remove(&oldest);
            self.meanings.remove(&oldest).map(|identity| self.given.remove(&identity));
        }
    }
}
