//! Fills the templates in `theme/`, and keeps users' text as text.

use handlebars::{
    Context, Handlebars, Helper, HelperDef, HelperResult, Output, RenderContext, Renderable,
};
use serde::Serialize;
use std::sync::LazyLock;

macro_rules! sources {
    ($($name:literal),+) => {
        [$(($name, include_str!(concat!("../../theme/", $name, ".hbs")))),+]
    };
}

/// Two sets, since a page whose figures are all cached needs only the small ones.
pub static FIGURES: LazyLock<Handlebars> = LazyLock::new(|| {
    compile(&sources![
        "details", "figure", "panel", "picture", "plan", "query", "question", "run", "scene"
    ])
});
static MARKS: LazyLock<Handlebars> =
    LazyLock::new(|| compile(&sources!["fault", "inline-fault", "number"]));

/// The markup of the template with this name, as one line.
pub fn fill(name: &str, values: &impl Serialize) -> String {
    let templates = if MARKS.has_template(name) { &MARKS } else { &FIGURES };
    templates.render(name, values).expect("the template is given all that it names")
}

fn compile(sources: &[(&str, &str)]) -> Handlebars<'static> {
    let mut templates = Handlebars::new();
    templates.set_strict_mode(true);
    templates.register_escape_fn(escape);
    templates.register_helper("include", Box::new(Include));
    for (name, source) in sources {
        let one_line: String = source.lines().map(str::trim).collect();
        templates
            .register_template_string(name, one_line)
            .expect("the embedded templates are valid");
    }
    templates
}

/// `{{include "name"}}` fills another template in its place. A partial would first copy all the
/// values, and each block within it would copy its share again.
struct Include;

impl HelperDef for Include {
    fn call<'t: 'v, 'v>(
        &self,
        call: &Helper<'v>,
        templates: &'t Handlebars<'t>,
        values: &'v Context,
        place: &mut RenderContext<'t, 'v>,
        out: &mut dyn Output,
    ) -> HelperResult {
        let template =
            call.param(0).and_then(|name| templates.get_template(name.value().as_str()?));
        template.expect("a template is named").render(templates, values, place, out)
    }
}

/// Keeps text as text, on one line, and out of the sight of later preprocessors.
pub fn escape(text: &str) -> String {
    escape_with(text, "")
}

/// As [`escape`], for inline HTML, whose text is still read as Markdown.
pub fn inline(text: &str) -> String {
    escape_with(text, "*_[]|~'-.")
}

fn escape_with(text: &str, also: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&quot;"),
            '\r' => {}
            _ if matches!(letter, '\n' | '\t' | '{' | '$' | '`' | '\\')
                || also.contains(letter) =>
            {
                escaped += &format!("&#{};", u32::from(letter));
            }
            // HTML has no way to write these.
            _ if letter.is_control() => escaped.push(char::REPLACEMENT_CHARACTER),
            '\u{fdd0}'..='\u{fdef}' | '\u{fffe}' | '\u{ffff}' => {
                escaped.push(char::REPLACEMENT_CHARACTER)
            }
            _ => escaped.push(letter),
        }
    }
    escaped
}
