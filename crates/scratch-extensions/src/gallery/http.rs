//! TurboWarp's HTTP extension.

use std::borrow::Cow;
use std::collections::BTreeMap;

use scratch_blocks::BlockSet;
use scratch_blocks::inputs::Any;
use scratch_blocks::results::{Deferred, Sleep, StringValue};
use scratch_runtime::{Extension, ExtensionInfo, GlobalContext, Program};
use scratch_strings::json::{self, Document, Json};
use scratch_strings::utf16::encode;
use scratch_value::Value;

use super::fetch::{FetchError, Response};
use crate::javascript;

const DEFAULT_OPTIONS: &str = r#"{"headers":{"Content-Type":"text/plain"},"method":"GET"}"#;
const FORM_TYPE: &str = "multipart/form-data";
const BODY: &[&str] = &["body"];
const METHOD: &[&str] = &["method"];
const CONTENT_TYPE: &[&str] = &["headers", "Content-Type"];

scratch_blocks::menu! {
    enum JsonType (ignores_case: false) { String = "string", Number = "number", Boolean = "boolean", Object = "object" }
}

scratch_blocks::blocks! {
    trait HttpBlocks for TurboWarp {
        gsaHTTPRequests_clearAll(Global): "clear current data";
        gsaHTTPRequests_resData(Global) -> StringValue: "response" + IDEMPOTENT;
        gsaHTTPRequests_resDataUrl(Global) -> Deferred: "response as data:URL";
        gsaHTTPRequests_error(Global) -> StringValue: "error" + IDEMPOTENT;
        gsaHTTPRequests_status(ReadGlobal) -> Value: "status";
        gsaHTTPRequests_statusText(Global) -> StringValue: "status text" + IDEMPOTENT;
        gsaHTTPRequests_getHeaderJSON(Global) -> StringValue: "response headers as json" + IDEMPOTENT;
        gsaHTTPRequests_getHeaderValue(Global, name: Any) -> StringValue: "{} from response headers" + IDEMPOTENT;
        gsaHTTPRequests_requestComplete(ReadGlobal) -> bool: "site responded?";
        gsaHTTPRequests_requestFail(ReadGlobal) -> bool: "request failed?";
        gsaHTTPRequests_requestSuccess(ReadGlobal) -> bool: "request succeeded?";
        gsaHTTPRequests_setMimeType(Global, r#type: Any): "set request content type to {}";
        gsaHTTPRequests_setRequestmethod(Global, method: Any): "set request method to {}";
        gsaHTTPRequests_setHeaderData(Global, name: Any, value: Any): "in request headers set {} to {}";
        gsaHTTPRequests_setHeaderJSON(Global, json: Any): "set request headers to json {}";
        gsaHTTPRequests_setBody(Global, text: Any): "set request body to {}";
        gsaHTTPRequests_setBodyToForm(Global): "set request body to multipart form";
        gsaHTTPRequests_getFormProperty(Global, name: Any) -> Value: "{} in multipart form" + IDEMPOTENT;
        gsaHTTPRequests_setFormProperty(Global, name: Any, value: Any): "set {} to {} in multipart form";
        gsaHTTPRequests_deleteFormProperty(Global, name: Any): "delete {} from multipart form";
        gsaHTTPRequests_sendRequest(Global, url: Any) -> Sleep: "send request to {}" + UNAVAILABLE;
        gsaHTTPRequests_setUnkownProperty(Global, path: Any, value: Any): "set {} to {} in request options";
        gsaHTTPRequests_setUnkownPropertyType(Global, path: Any, r#type: JsonType): "set {} to type {} in request options";
        gsaHTTPRequests_getUnkownProperty(Global, path: Any) -> Value: "{} in request options" + IDEMPOTENT;
        gsaHTTPRequests_getUnkownPropertyType(Global, path: Any) -> StringValue: "type of {} in request options" + IDEMPOTENT;
    }
    without functions {
        gsaHTTPRequests_onResponse(): "when a site responds" + UNAVAILABLE = EventHat;
        gsaHTTPRequests_onFail(): "when a request fails" = EventHat;
    }
}

pub(crate) struct Http {
    /// The options for `fetch`, as an object. A form is an empty object there.
    options: Document,
    /// The fields of the body, if it is a form.
    form: Option<BTreeMap<String, String>>,
    response: Option<Response>,
    error: String,
    /// The URLs that were requested in this frame.
    pending_urls: Vec<String>,
}

impl Default for Http {
    fn default() -> Self {
        let options = Document::parse(&encode(DEFAULT_OPTIONS)).expect("the default options are JSON");
        Self { options, form: None, response: None, error: String::new(), pending_urls: Vec::new() }
    }
}

pub(crate) fn create(_: &Program) -> Http {
    Http::default()
}

impl Extension for Http {
    const INFO: ExtensionInfo = ExtensionInfo {
        id: "gsaHTTPRequests",
        name: "HTTP",
        path: "godslayerakp/http.js",
        differences: "Only `data:` URLs can be requested. A missing header or form field is the string `null`, which is true as a condition.",
    };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }

    fn byte_count(&self) -> usize {
        let fields = self.form.iter().flatten().flat_map(<[_; 2]>::from);
        let strings =
            fields.chain(&self.pending_urls).chain([&self.error]).map(|string| size_of::<String>() + string.len());
        strings.sum::<usize>()
            + self.options.byte_count()
            + self.response.as_ref().map_or(0, |response| response.body.len())
    }

    fn after_scripts(context: &mut GlobalContext) {
        for url in std::mem::take(&mut context.extension_mut::<Self>().pending_urls) {
            let (state, result) = (context.extension_mut::<Self>(), Response::fetch(&url));
            let hat = if result.is_ok() { &gsaHTTPRequests_onResponse } else { &gsaHTTPRequests_onFail };
            match result {
                Ok(response) => state.response = Some(response),
                Err(FetchError::Denied) => state.error = format!("Error: Permission to fetch {url} rejected."),
                Err(FetchError::InvalidDataUrl) => state.error = "TypeError: Failed to fetch".into(),
            }
            context.start_hats(hat, None);
        }
    }
}

impl Http {
    fn get_option(&self, path: &[impl AsRef<str>]) -> Option<Json<'_>> {
        path.iter().try_fold(self.options.root(), |parent, name| parent.get_property(&encode(name.as_ref())))
    }

    fn is_option(&self, path: &[&str], expected: &str) -> bool {
        matches!(self.get_option(path), Some(Json::String(string)) if *string == encode(expected))
    }

    /// Sets the option at `path`, or deletes it if `value` is `None`. Returns `None` where JavaScript would throw.
    fn set_option(&mut self, path: &[impl AsRef<str>], value: Option<Json<'_>>) -> Option<()> {
        let (last, ancestors) = path.split_last()?;
        let mut documents = vec![self.options.clone()];
        for name in ancestors {
            let parent = documents.last()?;
            let mut child = Vec::new();
            parent.get_property(&encode(name.as_ref()))?.print(&mut child);
            documents.push(Document::parse(&json::finish(&child)).ok()?);
        }
        let mut document = documents.pop()?;
        set_child(&mut document, last.as_ref(), value)?;
        for (mut parent, name) in documents.into_iter().zip(ancestors).rev() {
            set_child(&mut parent, name.as_ref(), Some(document.root()))?;
            document = parent;
        }
        self.options = document;
        self.form.take_if(|_| ancestors.is_empty() && last.as_ref() == BODY[0]);
        Some(())
    }

    fn set_string(&mut self, path: &[&str], string: &str) {
        self.set_option(path, Some(Json::String(encode(string).into())));
    }

    fn list_headers(&self) -> Vec<(&'static str, String)> {
        let Some(response) = &self.response else { return Vec::new() };
        let length = response.url.is_none().then(|| ("content-length", response.body.len().to_string()));
        length.into_iter().chain([("content-type", response.content_type.clone())]).collect()
    }
}

/// Sets or deletes a member of an object, or replaces or appends an item of an array.
fn set_child(parent: &mut Document, name: &str, value: Option<Json<'_>>) -> Option<()> {
    let (name, child_count) = (encode(name), parent.child_count());
    match value {
        Some(value) if parent.is_object() => parent.set_member(&name, &value),
        None if parent.is_object() => {
            parent.find_child(&name).into_iter().for_each(|index| parent.remove_children(index..index + 1))
        }
        value => {
            let index = json::parse_array_index(&name).filter(|&index| parent.is_array() && index <= child_count)?;
            parent.splice_items(index..child_count.min(index + 1), 1, &value.unwrap_or(Json::Null));
        }
    }
    Some(())
}

/// Splits `path` at its dots. Returns `None` for one that TurboWarp refuses as unsafe.
fn parse_path(path: &str) -> Option<Vec<String>> {
    let unescape =
        |name: &str| Vec::from_iter(name.split("\\&dot").map(|part| part.replace("&dot", "."))).join("\\&dot");
    let is_safe = |name: &String| !["__proto__", "constructor", "prototype"].contains(&name.as_str());
    path.split('.').map(|name| Some(unescape(name)).filter(is_safe)).collect()
}

/// Returns the strings of `inputs`, and the extension's state, which may grow by them.
fn prepare_update<const N: usize>(context: &mut GlobalContext, inputs: [Value; N]) -> ([String; N], &mut Http) {
    /// JSON escapes a byte as up to six code units.
    const MAX_GROWTH: usize = 6 * size_of::<u16>();
    let strings = inputs.map(|input| context.heap().to_string(input));
    context.reserve_memory(size_of_val(&strings) + MAX_GROWTH * strings.iter().map(String::len).sum::<usize>());
    (strings, context.extension_mut())
}

fn report_string(context: &mut GlobalContext, read: impl FnOnce(&Http) -> String) -> StringValue {
    let string = read(context.extension());
    context.alloc_str(&string)
}

/// Parses `text` if it is JSON for something whose type in JavaScript is `object`.
fn parse_object(text: &str) -> Option<Document> {
    Document::parse(&encode(text))
        .ok()
        .filter(|document| matches!(document.root(), Json::Null | Json::Array(_) | Json::Object(_)))
}

impl HttpBlocks<GlobalContext> for Http {
    fn gsaHTTPRequests_clearAll(context: &mut GlobalContext) {
        let state = context.extension_mut::<Self>();
        *state = Self { pending_urls: std::mem::take(&mut state.pending_urls), ..Self::default() };
    }

    fn gsaHTTPRequests_resData(context: &mut GlobalContext) -> StringValue {
        report_string(context, |state| state.response.as_ref().map(Response::decode_text).unwrap_or_default())
    }

    fn gsaHTTPRequests_resDataUrl(context: &mut GlobalContext) -> Deferred {
        let response = context.extension::<Self>().response.as_ref();
        let url = match response.map(|response| (response.content_type.to_ascii_lowercase(), response.body.clone())) {
            None => StringValue::EMPTY,
            Some((content_type, body)) => {
                let content_type = if content_type.is_empty() { "application/octet-stream" } else { &content_type };
                javascript::alloc_base64(context, &format!("data:{content_type};base64,"), &body)
            }
        };
        context.report_next_frame(url.into())
    }

    fn gsaHTTPRequests_error(context: &mut GlobalContext) -> StringValue {
        report_string(context, |state| state.error.clone())
    }

    fn gsaHTTPRequests_status(context: &GlobalContext) -> Value {
        if Self::gsaHTTPRequests_requestSuccess(context) { Value::number(200.0) } else { Value::EMPTY }
    }

    fn gsaHTTPRequests_statusText(context: &mut GlobalContext) -> StringValue {
        report_string(context, |state| state.response.as_ref().map_or("", Response::get_status_text).to_owned())
    }

    fn gsaHTTPRequests_getHeaderJSON(context: &mut GlobalContext) -> StringValue {
        let mut object = Document::parse(&encode("{}")).expect("an empty object is JSON");
        for (name, value) in context.extension::<Self>().list_headers() {
            object.set_member(&encode(name), &Json::String(encode(&value).into()));
        }
        context.alloc_utf16(object.text())
    }

    fn gsaHTTPRequests_getHeaderValue(context: &mut GlobalContext, name: Value) -> StringValue {
        let name = context.heap().to_string(name);
        report_string(context, |state| {
            let header = state.list_headers().into_iter().find(|(known, _)| known.eq_ignore_ascii_case(&name));
            header.map_or("null".into(), |(_, value)| value)
        })
    }

    fn gsaHTTPRequests_requestComplete(context: &GlobalContext) -> bool {
        Self::gsaHTTPRequests_requestSuccess(context) || Self::gsaHTTPRequests_requestFail(context)
    }

    fn gsaHTTPRequests_requestFail(context: &GlobalContext) -> bool {
        !context.extension::<Self>().error.is_empty()
    }

    fn gsaHTTPRequests_requestSuccess(context: &GlobalContext) -> bool {
        context.extension::<Self>().response.is_some()
    }

    fn gsaHTTPRequests_setMimeType(context: &mut GlobalContext, content_type: Value) {
        let ([content_type], state) = prepare_update(context, [content_type]);
        if state.is_option(CONTENT_TYPE, FORM_TYPE) && content_type != FORM_TYPE {
            state.set_string(BODY, "");
        }
        state.set_string(CONTENT_TYPE, &content_type);
    }

    fn gsaHTTPRequests_setRequestmethod(context: &mut GlobalContext, method: Value) {
        let ([method], state) = prepare_update(context, [method]);
        state.set_string(METHOD, &method);
        if method == "GET" {
            state.set_option(BODY, None);
        }
    }

    fn gsaHTTPRequests_setHeaderData(context: &mut GlobalContext, name: Value, value: Value) {
        let ([name, value], state) = prepare_update(context, [name, value]);
        state.set_string(&["headers", &name], &value);
    }

    fn gsaHTTPRequests_setHeaderJSON(context: &mut GlobalContext, headers: Value) {
        let ([headers], state) = prepare_update(context, [headers]);
        if let Some(headers) = parse_object(&headers) {
            state.set_option(&["headers"], Some(headers.root()));
        }
    }

    fn gsaHTTPRequests_setBody(context: &mut GlobalContext, body: Value) {
        let ([body], state) = prepare_update(context, [body]);
        if !state.is_option(METHOD, "GET") {
            if state.form.is_some() {
                state.set_string(CONTENT_TYPE, "text/plain");
            }
            state.set_string(BODY, &body);
        }
    }

    fn gsaHTTPRequests_setBodyToForm(context: &mut GlobalContext) {
        let state = context.extension_mut::<Self>();
        if !state.is_option(METHOD, "GET") {
            if state.form.is_none() {
                state.set_string(CONTENT_TYPE, FORM_TYPE);
            }
            state.set_option(BODY, Some(Json::Object(&encode("{}"))));
            state.form = Some(BTreeMap::new());
        }
    }

    fn gsaHTTPRequests_getFormProperty(context: &mut GlobalContext, name: Value) -> Value {
        let Some(form) = &context.extension::<Self>().form else { return Value::UNDEFINED };
        let value = form.get(&context.heap().to_string(name)).map_or("null", String::as_str).to_owned();
        context.alloc_str(&value).into()
    }

    fn gsaHTTPRequests_setFormProperty(context: &mut GlobalContext, name: Value, value: Value) {
        let ([name, value], state) = prepare_update(context, [name, value]);
        state.form.as_mut().map(|form| form.insert(name, value));
    }

    fn gsaHTTPRequests_deleteFormProperty(context: &mut GlobalContext, name: Value) {
        let name = context.heap().to_string(name);
        context.extension_mut::<Self>().form.as_mut().map(|form| form.remove(&name));
    }

    fn gsaHTTPRequests_sendRequest(context: &mut GlobalContext, url: Value) -> Sleep {
        Self::gsaHTTPRequests_clearAll(context);
        let ([url], state) = prepare_update(context, [url]);
        state.pending_urls.push(url);
        context.sleep_until_next_frame()
    }

    fn gsaHTTPRequests_setUnkownProperty(context: &mut GlobalContext, path: Value, value: Value) {
        let value = context.cast_to_string(value).into();
        let number = javascript::to_number(context.heap(), value);
        let ([path, text], state) = prepare_update(context, [path, value]);
        let document = Document::parse(&encode(&text)).ok();
        let value = match document.as_ref().map(Document::root) {
            _ if !number.is_nan() => Json::Number(number),
            None | Some(Json::String(_)) => Json::String(encode(&text).into()),
            Some(parsed) => parsed,
        };
        parse_path(&path).and_then(|path| state.set_option(&path, Some(value)));
    }

    fn gsaHTTPRequests_setUnkownPropertyType(context: &mut GlobalContext, path: Value, new_type: Option<JsonType>) {
        let previous = Self::gsaHTTPRequests_getUnkownProperty(context, path);
        let (number, boolean) = (context.heap().to_number(previous), context.heap().to_bool(previous));
        let ([path, text], state) = prepare_update(context, [path, previous]);
        let object = parse_object(&text).or_else(|| parse_object("{}"));
        let value = match new_type.filter(|_| !previous.same_bits(Value::UNDEFINED)) {
            Some(JsonType::String) => Some(Json::String(encode(&text).into())),
            Some(JsonType::Number) => Some(Json::Number(number)),
            Some(JsonType::Boolean) => Some(Json::Bool(boolean)),
            Some(JsonType::Object) => object.as_ref().map(Document::root),
            None => None,
        };
        parse_path(&path).and_then(|path| state.set_option(&path, value));
    }

    fn gsaHTTPRequests_getUnkownProperty(context: &mut GlobalContext, path: Value) -> Value {
        let Some(path) = parse_path(&context.heap().to_string(path)) else { return Value::EMPTY };
        let text = match context.extension::<Self>().get_option(&path) {
            None => return Value::UNDEFINED,
            Some(Json::Array(text) | Json::Object(text)) => json::finish(text).into_owned(),
            Some(value) => value.to_utf16().map(Cow::into_owned).unwrap_or_default(),
        };
        context.alloc_utf16(&text).into()
    }

    /// The extension converts the option to a string first.
    fn gsaHTTPRequests_getUnkownPropertyType(context: &mut GlobalContext, path: Value) -> StringValue {
        let is_undefined = Self::gsaHTTPRequests_getUnkownProperty(context, path).same_bits(Value::UNDEFINED);
        context.alloc_str(if is_undefined { "undefined" } else { "string" })
    }
}
