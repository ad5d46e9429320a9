//! An object's role and name in the words of a page's snapshot, and whether it holds a secret.

use std::sync::LazyLock;

use atspi_common::{Role, State};
use regex::Regex;

use super::accessible::Accessible;

pub fn name_of(data: &Accessible) -> String {
    /// GTK 4 gives a widget that has no name that of its class.
    static CLASS: LazyLock<Regex> = LazyLock::new(|| Regex::new("^(Gtk|Adw)[A-Z][A-Za-z]+$").expect("a valid pattern"));
    let is_text = matches!(data.role, Role::Label | Role::Static | Role::Caption);
    let is_content = is_text || matches!(data.role, Role::TableCell | Role::ListItem | Role::TreeItem);
    let text = data.value.as_deref().filter(|_| is_text).unwrap_or_default();
    let mut names = [&data.name, text, &data.description].into_iter().map(str::trim).filter(|name| !name.is_empty());
    // GTK 3 describes a slider by its value.
    let is_value = |name: &str| data.role == Role::Slider && name.parse::<f64>().is_ok();
    names.find(|name| is_content || !(CLASS.is_match(name) || is_value(name))).unwrap_or_default().to_owned()
}

/// ARIA's names.
pub fn role_of(data: &Accessible, name: &str) -> &'static str {
    match data.role {
        Role::Frame | Role::Window => "window",
        Role::Dialog | Role::FileChooser | Role::ColorChooser | Role::FontChooser => "dialog",
        Role::Alert | Role::Notification | Role::InfoBar => "alert",
        Role::Button | Role::PushButtonMenu => "button",
        Role::ToggleButton => "switch",
        Role::CheckBox => "checkbox",
        Role::RadioButton => "radio",
        Role::Entry | Role::PasswordText | Role::Text | Role::Embedded | Role::Terminal => "textbox",
        Role::Paragraph | Role::Heading if data.has(State::Editable) => "textbox",
        Role::Label | Role::Static | Role::Caption | Role::Paragraph => "text",
        Role::Heading => "heading",
        Role::SpinButton => "spinbutton",
        Role::ComboBox => "combobox",
        Role::List | Role::ListBox => "list",
        Role::ListItem => "listitem",
        Role::MenuItem | Role::CheckMenuItem | Role::RadioMenuItem | Role::TearoffMenuItem => "menuitem",
        Role::Menu if data.opens_menu() => "menuitem",
        Role::Menu | Role::PopupMenu => "menu",
        Role::MenuBar => "menubar",
        Role::PageTab => "tab",
        Role::PageTabList => "tablist",
        Role::Table | Role::TreeTable => "table",
        Role::TableRow => "row",
        Role::TableCell | Role::TableRowHeader | Role::RowHeader => "cell",
        Role::ColumnHeader | Role::TableColumnHeader => "columnheader",
        Role::Tree => "tree",
        Role::TreeItem => "treeitem",
        Role::ToolBar => "toolbar",
        Role::ScrollBar => "scrollbar",
        Role::Slider | Role::Dial => "slider",
        Role::ProgressBar | Role::LevelBar => "progressbar",
        Role::Image | Role::Icon | Role::DesktopIcon => "image",
        Role::Link => "link",
        Role::Separator => "separator",
        Role::ToolTip => "tooltip",
        Role::StatusBar => "status",
        Role::Landmark => "navigation",
        Role::DocumentFrame
        | Role::DocumentSpreadsheet
        | Role::DocumentPresentation
        | Role::DocumentText
        | Role::DocumentWeb
        | Role::DocumentEmail => "document",
        Role::SplitPane | Role::RootPane | Role::LayeredPane | Role::Unknown => "generic",
        _ if !data.name.is_empty() && !name.is_empty() => "group",
        _ => "generic",
    }
}

pub fn is_secret(data: &Accessible, label: &str) -> bool {
    static WORDING: LazyLock<Regex> = LazyLock::new(|| {
        let words = r"pass(word|code|phrase)|\b(pin|t?otp|cv[vc]2?)\b|card ?number|(time|verification|security) code";
        let keys = r"(api|access|secret|private) ?(key|token):?$|\b(secret|token):?$|\b(iban|ssn)\b";
        Regex::new(&format!("(?i-u){words}|{keys}")).expect("a valid pattern")
    });
    let is_field = matches!(data.role, Role::Entry | Role::Text | Role::Embedded) && !data.has(State::MultiLine);
    data.role == Role::PasswordText || (is_field && WORDING.is_match(label))
}
