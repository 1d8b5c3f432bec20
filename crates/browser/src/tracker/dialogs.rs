//! Decides what a dialog is answered with.

use clickcast_model::{
    action::{Answer, Dialog},
    secret::is_secret_name,
    timeline::{DialogKind, EventKind},
};

use super::{PageTracker, State, cut};

#[derive(Default)]
pub struct Dialogs {
    /// The answers for the next dialogs, in order.
    pub prepared: Vec<Dialog>,
    /// Leave a question that has no answer prepared open, rather than dismiss it.
    pub hold: bool,
    open: Option<Open>,
}

#[derive(Debug, Clone)]
pub struct Open {
    pub tab: String,
    pub kind: DialogKind,
    pub message: String,
    pub default_text: String,
}

impl Open {
    pub fn event(&self, answer: Option<Answer>) -> EventKind {
        EventKind::Dialog { dialog: self.kind, message: self.message.clone(), answer }
    }
}

impl Dialogs {
    pub fn forget(&mut self, tab: &str) {
        self.open.take_if(|open| open.tab == tab);
    }
}

impl State {
    pub fn open_dialog(&self) -> Option<&Open> {
        self.dialogs.open.as_ref()
    }
}

impl PageTracker {
    /// Accepting a prompt without text accepts what it offers, as the OK button does.
    pub fn complete_answer(&self, open: &Open, answer: &Dialog) -> Dialog {
        answer.text.iter().filter(|_| is_secret_name(&open.message)).for_each(|text| self.secret(text));
        Dialog { answer: answer.answer, text: answer.text.clone().or_else(|| Some(open.default_text.clone())) }
    }

    /// The answer to give at once, if any.
    pub fn dialog_opened(&self, tab: &str, kind: DialogKind, message: &str, default_text: &str) -> Option<Dialog> {
        let open = Open { tab: tab.into(), kind, message: cut(message.into()), default_text: default_text.into() };
        let answer = self.update(|State { dialogs, reactions, .. }| {
            *reactions += 1;
            let answer = match kind {
                _ if !dialogs.prepared.is_empty() => return Some(dialogs.prepared.remove(0)),
                DialogKind::Alert | DialogKind::BeforeUnload => Answer::Accept,
                _ if dialogs.hold && dialogs.open.is_none() => return None,
                _ => Answer::Dismiss,
            };
            Some(Dialog { answer, text: None })
        });
        self.emit(open.event(answer.as_ref().map(|dialog| dialog.answer)));
        if answer.is_none() {
            self.update(|state| state.dialogs.open = Some(open.clone()));
        }
        answer.map(|answer| self.complete_answer(&open, &answer))
    }

    /// A server asked for a user name and password, and got none that it accepts.
    pub fn sign_in_refused(&self, origin: &str) {
        self.update(|state| state.reactions += 1);
        let (dialog, answer) = (DialogKind::HttpAuth, Some(Answer::Dismiss));
        self.emit(EventKind::Dialog { dialog, message: cut(origin.into()), answer });
    }

    pub fn dialog_closed(&self, tab: &str) {
        self.update(|state| state.dialogs.forget(tab));
    }
}
