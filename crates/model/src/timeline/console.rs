//! The text of a console message.

/// Joins the arguments of a call, filling `%s` and the like, as a browser's own console does.
pub fn console_text(arguments: impl IntoIterator<Item = String>) -> String {
    let mut rest = arguments.into_iter();
    let first = rest.next().unwrap_or_default();
    let mut pieces = first.split('%');
    let mut message = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.starts_with(['s', 'd', 'i', 'f', 'o', 'O', 'c']).then(|| rest.next()).flatten() {
            Some(_) if piece.starts_with('c') => message += &piece[1..],
            Some(argument) => message += &(argument + &piece[1..]),
            None => message += &format!("%{piece}"),
        }
    }
    rest.fold(message, |message, argument| format!("{message} {argument}"))
}
