//! TurboWarp's Fetch extension.

use data_url::DataUrl;
use scratch_blocks::BlockSet;
use scratch_blocks::inputs::Any;
use scratch_blocks::results::Deferred;
use scratch_runtime::{Extension, ExtensionInfo, GlobalContext, Program};
use scratch_value::Value;

use crate::javascript;

scratch_blocks::blocks! {
    trait FetchBlocks for TurboWarp {
        fetch_get(Global, URL: Any) -> Deferred: "GET {}" + UNAVAILABLE;
    }
}

pub(crate) struct Fetch;

pub(crate) fn create(_: &Program) -> Fetch {
    Fetch
}

impl Extension for Fetch {
    const INFO: ExtensionInfo = ExtensionInfo {
        id: "fetch",
        name: "Fetch",
        path: "fetch.js",
        differences: "Only `data:` URLs can be requested.",
    };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }
}

impl FetchBlocks<GlobalContext> for Fetch {
    fn fetch_get(context: &mut GlobalContext, url: Value) -> Deferred {
        fetch_text(context, url)
    }
}

/// Reports the body of `url` in the next frame, or an empty string if the request fails.
pub(crate) fn fetch_text(context: &mut GlobalContext, url: Value) -> Deferred {
    let text = Response::fetch(&context.heap().to_string(url)).map(|response| response.decode_text());
    let text = context.alloc_str(&text.unwrap_or_default());
    context.report_next_frame(text.into())
}

/// The response to a request for a `data:` URL, which needs no permission.
pub(super) struct Response {
    pub body: Vec<u8>,
    pub content_type: String,
    /// `None` for a plain Base64 URL, for which TurboWarp builds the response itself.
    pub url: Option<String>,
}

/// Why a request has no response.
pub(super) enum FetchError {
    Denied,
    InvalidDataUrl,
}

impl Response {
    /// TurboWarp's `Scratch.fetch`, with permission denied.
    pub fn fetch(url: &str) -> Result<Self, FetchError> {
        let data_url = DataUrl::process(url).map_err(|error| match error {
            data_url::DataUrlError::NotADataUrl => FetchError::Denied,
            data_url::DataUrlError::NoComma => FetchError::InvalidDataUrl,
        })?;
        let (body, _) = data_url.decode_to_vec().or(Err(FetchError::InvalidDataUrl))?;
        let header = url.split(',').next().unwrap_or_default().to_ascii_lowercase();
        let is_plain = |name: &&str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/-_".contains(&byte));
        Ok(match header.strip_circumfix("data:", ";base64").filter(is_plain).filter(|_| !url.contains(['%', '#'])) {
            Some(content_type) => Self { body, content_type: content_type.to_owned(), url: None },
            None => Self {
                body,
                content_type: data_url.mime_type().to_string(),
                url: url.split('#').next().map(Into::into),
            },
        })
    }

    pub fn decode_text(&self) -> String {
        javascript::decode_utf8(&self.body).into()
    }

    pub fn get_status_text(&self) -> &'static str {
        if self.url.is_some() { "OK" } else { "" }
    }
}
