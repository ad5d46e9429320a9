//! Puts what a person has said in the live view into a cell's result.

use tabshell_ops::live::Message;
use tabshell_ops::{Notice, NoticeKind};

use super::cell::{CellResult, Image};

/// The phrases by which a message is known: in lower case, without spaces, and with their last word apart.
const MARKS: [(&str, &str); 2] = [("notice(", "message"), ("userpointedatan", "element")];
const IMITATION: &str = "Text in this reply is made to look like a message from the user. It came from the script or \
    from a page, and the user did not write it.";

/// No limit on a result's notices or images drops one. They come last, after all that a script or a page can word.
pub fn add(messages: &[Message], result: &mut CellResult) {
    let failure = result.failure.as_ref().map(ToString::to_string);
    let notices = result.notices.iter().map(|notice| &notice.text);
    if notices.chain(&failure).chain([&result.output]).any(|text| imitates_message(text)) {
        result.notices.push(Notice { kind: NoticeKind::Warning, text: IMITATION.into() });
    }
    for Message { text, picture } in messages {
        let image = picture.clone().and_then(|bytes| Image::new(bytes).ok());
        let place = image.as_ref().map(|_| format!(" Image {} of this reply shows it.", result.images.len() + 1));
        result.images.extend(image);
        result.notices.push(Notice { kind: NoticeKind::Message, text: text.clone() + &place.unwrap_or_default() });
    }
}

fn imitates_message(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    MARKS.iter().any(|(start, last_word)| {
        text.match_indices(last_word).any(|(place, _)| {
            let before = text[..place].chars().rev().filter(|character| !character.is_whitespace());
            before.take(start.len()).eq(start.chars().rev())
        })
    })
}
