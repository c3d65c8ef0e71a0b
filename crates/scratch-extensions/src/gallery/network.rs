//! TurboWarp's Network extension.

use std::rc::Rc;

use scratch_blocks::BlockSet;
use scratch_blocks::inputs::Any;
use scratch_blocks::results::{Deferred, StringValue};
use scratch_runtime::{Extension, ExtensionInfo, GlobalContext, HostRequest, Program};
use scratch_strings::json::Document;
use scratch_strings::utf16::encode;
use scratch_value::Value;

use super::fetch::Response;
use crate::javascript;

scratch_blocks::blocks! {
    trait NetworkBlocks for TurboWarp {
        truefantomnetwork_get_block(Global, USER_URL: Any, RESPONSES_TYPES: Any, SPLIT: Any) -> Deferred:
            "get {} respond {} split by {}" + UNAVAILABLE;
        truefantomnetwork_delete_block(Global, USER_URL: Any, RESPONSES_TYPES: Any, SPLIT: Any) -> Deferred:
            "delete {} respond {} split by {}" + UNAVAILABLE;
        truefantomnetwork_post_block(Global, CONTENT_TYPE: Any, BODY: Any, USER_URL: Any, RESPONSES_TYPES: Any, SPLIT: Any)
            -> Deferred: "post {} {} to {} respond {} split by {}" + UNAVAILABLE;
        truefantomnetwork_put_block(Global, CONTENT_TYPE: Any, BODY: Any, USER_URL: Any, RESPONSES_TYPES: Any, SPLIT: Any)
            -> Deferred: "put {} {} to {} respond {} split by {}" + UNAVAILABLE;
        truefantomnetwork_patch_block(Global, CONTENT_TYPE: Any, BODY: Any, USER_URL: Any, RESPONSES_TYPES: Any, SPLIT: Any)
            -> Deferred: "patch {} {} to {} respond {} split by {}" + UNAVAILABLE;
        truefantomnetwork_open_link_block(Global, USER_URL: Any): "open {} in new tab";
        truefantomnetwork_open_window_block(Global, USER_URL: Any, WIDTH: Any, HEIGHT: Any, LEFT: Any, TOP: Any):
            "open {} in new window with width: {} height: {} left: {} top: {}";
        truefantomnetwork_redirect_link_block(Global, USER_URL: Any): "redirect this tab to {}";
    }
    without functions {
        truefantomnetwork_connected_to_internet_block() -> bool: "connected to internet?" + UNAVAILABLE =
            Constant(Literal::Bool(true));
        truefantomnetwork_browser_block() -> StringValue: "browser" = Constant(Literal::String("chromium"));
        truefantomnetwork_current_url_block() -> StringValue: "current url" + UNAVAILABLE =
            Constant(Literal::String("http://localhost/"));
        truefantomnetwork_network_type_block() -> StringValue: "network type" + UNAVAILABLE = Constant(Literal::String(""));
        truefantomnetwork_network_generation_block() -> StringValue: "network generation" + UNAVAILABLE =
            Constant(Literal::String("4g"));
        truefantomnetwork_downlink_speed_block() -> f64: "downlink speed in mb/s" + UNAVAILABLE =
            Constant(Literal::Number(1.5));
        truefantomnetwork_downlink_max_speed_block() -> StringValue: "downlink max speed in mb/s" + UNAVAILABLE =
            Constant(Literal::String(""));
        truefantomnetwork_rtt_block() -> f64: "rtt in ms" + UNAVAILABLE = Constant(Literal::Number(100.0));
    }
}

pub(crate) struct Network;

pub(crate) fn create(_: &Program) -> Network {
    Network
}

impl Extension for Network {
    const INFO: ExtensionInfo = ExtensionInfo {
        id: "truefantomnetwork",
        name: "Network",
        path: "true-fantom/network.js",
        differences: "Only `data:` URLs can be requested. A link opens in the browser after the user has agreed, and `redirect` leaves the project running. The connection's properties are constants.",
    };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }
}

/// Returns the parts of `response` whose numbers are in `selection`, or `None` if one of them throws.
fn select_parts(response: &Response, selection: &str, has_body: bool) -> Option<Vec<Rc<str>>> {
    let (mut is_body_used, url) = (false, Rc::<str>::from(response.url.as_deref().unwrap_or_default()));
    let select_part = |word: &str| {
        let number = javascript::parse_number(&encode(word));
        Some(match number {
            1.0 | 2.0 if std::mem::replace(&mut is_body_used, true) => return None,
            1.0 => response.decode_text().into(),
            2.0 => {
                let mut document = Document::parse(&encode(&response.decode_text())).ok()?;
                document.finish();
                String::from_utf16_lossy(document.text()).into()
            }
            3.0 => "true".into(),
            4.0 => "200".into(),
            5.0 => response.get_status_text().into(),
            6.0 => if response.url.is_some() { "basic" } else { "default" }.into(),
            7.0 => "false".into(),
            _ if number == 8.0 || !has_body => Rc::clone(&url),
            _ => is_body_used.to_string().into(),
        })
    };
    let selection = if selection.trim_matches(' ').is_empty() { "9" } else { selection };
    selection.split(' ').filter(|word| !word.is_empty()).map(select_part).collect()
}

fn send_request(context: &mut GlobalContext, inputs: [Value; 3], has_body: bool) -> Deferred {
    let [url, selection, separator] = inputs.map(|input| context.heap().to_string(input));
    let parts = Response::fetch(&url)
        .ok()
        .and_then(|response| select_parts(&response, &selection, has_body))
        .unwrap_or_default();
    let result = if parts.iter().map(|part| part.len() + separator.len()).sum::<usize>() > context.max_string_length() {
        context.exceed_string_length()
    } else {
        context.alloc_str(&parts.join(&separator))
    };
    context.report_next_frame(result.into())
}

impl NetworkBlocks<GlobalContext> for Network {
    fn truefantomnetwork_get_block(
        context: &mut GlobalContext,
        url: Value,
        selection: Value,
        separator: Value,
    ) -> Deferred {
        send_request(context, [url, selection, separator], false)
    }

    fn truefantomnetwork_delete_block(
        context: &mut GlobalContext,
        url: Value,
        selection: Value,
        separator: Value,
    ) -> Deferred {
        send_request(context, [url, selection, separator], false)
    }

    fn truefantomnetwork_post_block(
        context: &mut GlobalContext,
        _: Value,
        _: Value,
        url: Value,
        selection: Value,
        separator: Value,
    ) -> Deferred {
        send_request(context, [url, selection, separator], true)
    }

    fn truefantomnetwork_put_block(
        context: &mut GlobalContext,
        _: Value,
        _: Value,
        url: Value,
        selection: Value,
        separator: Value,
    ) -> Deferred {
        send_request(context, [url, selection, separator], true)
    }

    fn truefantomnetwork_patch_block(
        context: &mut GlobalContext,
        _: Value,
        _: Value,
        url: Value,
        selection: Value,
        separator: Value,
    ) -> Deferred {
        send_request(context, [url, selection, separator], true)
    }

    fn truefantomnetwork_open_link_block(context: &mut GlobalContext, url: Value) {
        context.request(HostRequest::OpenLink(context.heap().to_string(url)));
    }

    fn truefantomnetwork_open_window_block(
        context: &mut GlobalContext,
        url: Value,
        _: Value,
        _: Value,
        _: Value,
        _: Value,
    ) {
        Self::truefantomnetwork_open_link_block(context, url);
    }

    fn truefantomnetwork_redirect_link_block(context: &mut GlobalContext, url: Value) {
        Self::truefantomnetwork_open_link_block(context, url);
    }
}
