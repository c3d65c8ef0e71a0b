//! A lenient SVG parser and a strict XML serialiser.
//!
//! Scratch passes every costume through an HTML parser, so it loads files that are not XML: missing or wrong
//! namespaces, unknown entities, unquoted values and unclosed tags.

use rustc_hash::FxHashMap;

/// Elements nested deeper than this become siblings, which bounds every recursion over the tree.
const MAX_DEPTH: usize = 200;
/// Bounds the quadratic search for duplicate attributes.
const MAX_ATTRIBUTES: usize = 256;
/// Declared entities may expand to this many times the document's length in total.
const MAX_EXPANSION_FACTOR: usize = 16;

#[derive(Clone, Debug, Default)]
pub(super) struct Element {
    pub(super) name: String,
    pub(super) attributes: Vec<(String, String)>,
    pub(super) children: Vec<Node>,
}

#[derive(Clone, Debug)]
pub(super) enum Node {
    Element(Element),
    Text(String),
}

impl Element {
    /// Returns the value of the attribute `name`.
    pub(super) fn get(&self, name: &str) -> Option<&str> {
        let (_, value) = self.attributes.iter().find(|(key, _)| key == name)?;
        Some(value)
    }

    /// Removes the attribute `name`, and returns its value.
    pub(super) fn remove(&mut self, name: &str) -> Option<String> {
        let index = self.attributes.iter().position(|(key, _)| key == name)?;
        Some(self.attributes.remove(index).1)
    }

    pub(super) fn set(&mut self, name: &str, value: impl ToString) {
        self.remove(name);
        self.attributes.push((name.to_owned(), value.to_string()));
    }

    pub(super) fn child_elements(&self) -> impl Iterator<Item = &Element> {
        self.children.iter().filter_map(|child| if let Node::Element(child) = child { Some(child) } else { None })
    }

    pub(super) fn child_elements_mut(&mut self) -> impl Iterator<Item = &mut Element> {
        self.children.iter_mut().filter_map(|child| if let Node::Element(child) = child { Some(child) } else { None })
    }

    /// Returns the outermost descendants that satisfy `predicate`, in document order.
    pub(super) fn find_descendants(&self, predicate: impl Fn(&Element) -> bool + Copy) -> Vec<&Element> {
        let find = |child| if predicate(child) { vec![child] } else { Element::find_descendants(child, predicate) };
        self.child_elements().flat_map(find).collect()
    }

    /// Returns well-formed XML with this element as its root. Elements of other namespaces are left out.
    pub(super) fn serialize(&self) -> String {
        let mut xml = String::new();
        let namespaces = r#" xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink""#;
        self.write_xml(namespaces, &mut xml);
        xml
    }

    fn write_xml(&self, namespaces: &str, xml: &mut String) {
        xml.extend(["<", &self.name, namespaces]);
        for (name, value) in &self.attributes {
            xml.extend([" ", name, "=\""]);
            write_escaped(value, xml);
            xml.push('"');
        }
        xml.push('>');
        for child in &self.children {
            match child {
                Node::Element(element) if is_unprefixed_name(&element.name) => element.write_xml("", xml),
                Node::Element(_) => {}
                Node::Text(text) => write_escaped(text, xml),
            }
        }
        xml.extend(["</", &self.name, ">"]);
    }
}

/// Returns the first `svg` element of `text`, without its children.
pub(super) fn parse_root_tag(text: &str) -> Option<Element> {
    Tokenizer::new(text, false).read_root_tag().map(|(root, _)| root)
}

/// Returns the first `svg` element of `text`. If `expands_entities`, those that the document type declares count.
pub(super) fn parse_svg(text: &str, expands_entities: bool) -> Option<Element> {
    let mut tokenizer = Tokenizer::new(text, expands_entities);
    let (root, is_self_closing) = tokenizer.read_root_tag()?;
    let mut stack = vec![root];
    let close_elements = |stack: &mut Vec<Element>, depth: usize| {
        while stack.len() > depth
            && let Some(element) = stack.pop()
            && let Some(parent) = stack.last_mut()
        {
            parent.children.push(Node::Element(element));
        }
    };
    while !is_self_closing && let Some(token) = tokenizer.read_token() {
        match token {
            Token::StartTag(element, false) if stack.len() < MAX_DEPTH => stack.push(element),
            Token::StartTag(element, _) => stack.last_mut()?.children.push(Node::Element(element)),
            Token::Text(text) => stack.last_mut()?.children.push(Node::Text(text)),
            Token::EndTag(name) => match stack.iter().rposition(|element| element.name.eq_ignore_ascii_case(name)) {
                Some(0) => break,
                Some(depth) => close_elements(&mut stack, depth),
                None => {}
            },
        }
    }
    close_elements(&mut stack, 1);
    stack.pop()
}

enum Token<'a> {
    /// The element, and whether its tag is self-closing.
    StartTag(Element, bool),
    EndTag(&'a str),
    Text(String),
}

struct Tokenizer<'a> {
    rest: &'a str,
    entities: FxHashMap<&'a str, &'a str>,
    /// The number of bytes that `entities` may still expand to.
    expansion_budget: usize,
}

impl<'a> Tokenizer<'a> {
    fn new(text: &'a str, expands_entities: bool) -> Self {
        let expansion_budget = if expands_entities { text.len() * MAX_EXPANSION_FACTOR } else { 0 };
        Tokenizer { rest: text, entities: FxHashMap::default(), expansion_budget }
    }

    fn read_root_tag(&mut self) -> Option<(Element, bool)> {
        loop {
            if let Token::StartTag(element, is_self_closing) = self.read_token()?
                && element.name == "svg"
            {
                return Some((element, is_self_closing));
            }
        }
    }

    fn read_token(&mut self) -> Option<Token<'a>> {
        while !self.rest.is_empty() {
            if self.consume_prefix("<!--") {
                self.read_through("-->")?;
            } else if self.consume_prefix("<![CDATA[") {
                return Some(Token::Text(self.read_through("]]>")?.to_owned()));
            } else if self.consume_prefix("<!DOCTYPE") {
                self.read_until(|c| matches!(c, '[' | '>'));
            } else if self.consume_prefix("<!ENTITY") {
                let name = self.read_until(|c| matches!(c, '"' | '\'' | '>')).trim();
                let value = self.read_value()?;
                self.entities.entry(name).or_insert(value);
            } else if self.consume_prefix("<!") || self.consume_prefix("<?") {
                self.read_through(">")?;
            } else if self.consume_prefix("</") {
                return Some(Token::EndTag(self.read_through(">")?.trim().trim_prefix("svg:")));
            } else if self.consume_prefix("<") {
                if self.rest.starts_with(|c: char| c.is_ascii_alphabetic()) {
                    return self.read_start_tag();
                }
                return Some(Token::Text("<".to_owned()));
            } else {
                let text = self.read_until(|c| c == '<');
                return Some(Token::Text(self.expand_entities(text)));
            }
        }
        None
    }

    fn read_start_tag(&mut self) -> Option<Token<'a>> {
        let ends_name = |c: char| c.is_ascii_whitespace() || matches!(c, '/' | '>' | '=');
        let name = self.read_until(ends_name).trim_prefix("svg:").to_owned();
        let mut element = Element { name, ..Element::default() };
        loop {
            self.rest = self.rest.trim_ascii_start();
            if self.consume_prefix("/>") {
                return Some(Token::StartTag(element, true));
            } else if self.consume_prefix(">") {
                return Some(Token::StartTag(element, false));
            } else if self.rest.is_empty() {
                return None;
            } else if self.consume_prefix("/") || self.consume_prefix("=") {
                continue;
            }
            let name = match self.read_until(ends_name) {
                name if name.eq_ignore_ascii_case("viewBox") => "viewBox",
                name => name,
            };
            self.rest = self.rest.trim_ascii_start();
            let value = if self.consume_prefix("=") { self.read_value()? } else { "" };
            // The first of two attributes with one name wins.
            if affects_rendering(name) && element.attributes.len() < MAX_ATTRIBUTES && element.get(name).is_none() {
                element.attributes.push((name.to_owned(), self.expand_entities(value)));
            }
        }
    }

    fn read_value(&mut self) -> Option<&'a str> {
        self.rest = self.rest.trim_ascii_start();
        match ["\"", "'"].into_iter().find(|quote| self.consume_prefix(quote)) {
            Some(quote) => self.read_through(quote),
            None => Some(self.read_until(|c| c.is_ascii_whitespace() || c == '>')),
        }
    }

    fn consume_prefix(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    /// Consumes and returns the text before the first character that `is_terminator`.
    fn read_until(&mut self, is_terminator: impl Fn(char) -> bool) -> &'a str {
        let text;
        (text, self.rest) = self.rest.split_at(self.rest.find(is_terminator).unwrap_or(self.rest.len()));
        text
    }

    /// Consumes the text up to and including `terminator`, and returns the part before it.
    fn read_through(&mut self, terminator: &str) -> Option<&'a str> {
        let text;
        (text, self.rest) = match terminator.as_bytes() {
            // Searching for one character is several times faster, and values can be megabytes.
            &[byte] => self.rest.split_once(char::from(byte))?,
            _ => self.rest.split_once(terminator)?,
        };
        Some(text)
    }

    /// Replaces the entity references in `text`. An unknown one stays as it is.
    fn expand_entities(&mut self, text: &str) -> String {
        let mut parts = text.split('&');
        let mut output = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let reference = part.split_once(';');
            if let Some((name, rest)) = reference
                && let Some(character) = decode_character_reference(name)
            {
                output.push(character);
                output.push_str(rest);
            } else if let Some((name, rest)) = reference
                && let Some(value) = self.entities.get(name)
                && value.len() < self.expansion_budget
            {
                self.expansion_budget -= value.len();
                output.extend([value, rest]);
            } else {
                output.extend(["&", part]);
            }
        }
        output
    }
}

fn is_unprefixed_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic()) && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-')
}

/// Returns false for namespace declarations, editors' metadata and invalid XML names.
fn affects_rendering(attribute: &str) -> bool {
    (is_unprefixed_name(attribute) && !attribute.eq_ignore_ascii_case("xmlns") && !attribute.starts_with("data-"))
        || matches!(attribute, "xlink:href" | "xml:space")
}

fn decode_character_reference(name: &str) -> Option<char> {
    match name {
        "amp" => Some('&'),
        "lt" => Some('<'),
        "gt" => Some('>'),
        "quot" => Some('"'),
        "apos" => Some('\''),
        "nbsp" => Some('\u{a0}'),
        _ => {
            let digits = name.strip_prefix('#')?;
            let code_point = match digits.strip_prefix(['x', 'X']) {
                Some(hex) => u32::from_str_radix(hex, 16),
                None => digits.parse(),
            };
            char::from_u32(code_point.ok()?)
        }
    }
}

fn write_escaped(text: &str, xml: &mut String) {
    for character in text.chars() {
        match character {
            '&' => xml.push_str("&amp;"),
            '<' => xml.push_str("&lt;"),
            '>' => xml.push_str("&gt;"),
            '"' => xml.push_str("&quot;"),
            '\t' | '\n' | '\r' => xml.push(character),
            ..' ' | '\u{fffe}' | '\u{ffff}' => {}
            _ => xml.push(character),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reserialize(text: &str) -> String {
        let mut xml = String::new();
        parse_svg(text, true).unwrap().write_xml("", &mut xml);
        xml
    }

    #[test]
    fn malformed_markup_becomes_xml() {
        let malformed = "<?xml?><!-- <svg> --><svg:svg viewbox='0 0 1 1' xmlns:i=&ns_ai; i:x=1>\
                         <g id=a id=b><text>a &amp; b & &#x41;&what;</g></b><i:y/><path/>";
        let expected = "<svg viewBox=\"0 0 1 1\"><g id=\"a\"><text>a &amp; b &amp; A&amp;what;</text></g>\
                        <path></path></svg>";
        assert_eq!(reserialize(malformed), expected);
    }

    #[test]
    fn nesting_is_bounded() {
        let xml = reserialize(&format!("<svg>{}", "<g>".repeat(100_000)));
        assert_eq!(xml.find("</g>"), Some("<svg>".len() + 3 * MAX_DEPTH));
    }

    #[test]
    fn entity_expansion_is_bounded() {
        let text = format!("<!DOCTYPE svg [<!ENTITY a '{}'>]><svg>{}", "x".repeat(1000), "&a;".repeat(1000));
        assert!((16_000..100_000).contains(&reserialize(&text).len()));
    }
}
