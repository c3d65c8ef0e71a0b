//! Chooses a bitmap's colour profile by Chromium's rules, and converts its pixels to sRGB.

use image::RgbaImage;
use moxcms::{
    Chromaticity, CicpColorPrimaries, ColorPrimaries, ColorProfile, DataColorSpace, Layout, ToneReprCurve,
    TransferCharacteristics, TransformOptions, XyYRepresentable, curve_from_gamma,
};

/// Returns the profile that a PNG's chunks describe, or `None` for sRGB. The first usable of `cICP`, `iCCP`,
/// `sRGB` and `gAMA` decides, and `cHRM` counts only together with `gAMA`.
pub(super) fn read_png_profile(info: &png::Info, is_gray: bool) -> Option<ColorProfile> {
    let declared = info.coding_independent_code_points.and_then(read_cicp_profile);
    let declared = declared.or_else(|| parse_icc_profile(info.icc_profile.as_ref()?, is_gray));
    if declared.is_some() || info.srgb.is_some() {
        return declared;
    }
    let gamma = info.gama_chunk?.into_value();
    let is_nearly_srgb = info.chrm_chunk.is_none() && (gamma * 2.2 - 1.0).abs() <= 0.05;
    if gamma == 0.0 || is_nearly_srgb {
        return None;
    }
    let mut profile = create_profile(curve_from_gamma(gamma.recip()));
    if let Some(chunk) = info.chrm_chunk {
        let [white, red, green, blue] = [chunk.white, chunk.red, chunk.green, chunk.blue]
            .map(|(x, y)| Chromaticity::new(x.into_value(), y.into_value()));
        if [white, red, green, blue].iter().any(|point| point.y == 0.0) {
            return None;
        }
        profile.update_rgb_colorimetry(white.to_xyy(), ColorPrimaries { red, green, blue });
    }
    Some(profile)
}

fn read_cicp_profile(chunk: png::CodingIndependentCodePoints) -> Option<ColorProfile> {
    if chunk.matrix_coefficients != 0 || !chunk.is_video_full_range_image {
        return None;
    }
    let mut profile = create_profile(match chunk.transfer_function {
        // Chromium decodes BT.709, BT.601 and BT.2020 with the display gamma of BT.1886.
        1 | 6 | 14 | 15 => curve_from_gamma(2.4),
        code => TransferCharacteristics::try_from(code).ok()?.try_into().ok()?,
    });
    let primaries = CicpColorPrimaries::try_from(chunk.color_primaries).ok()?;
    // DCI-P3 is the only colour space in use whose white point is not D65.
    let white_point = if chunk.color_primaries == 11 { Chromaticity::new(0.314, 0.351) } else { Chromaticity::D65 };
    profile.update_rgb_colorimetry(white_point.to_xyy(), primaries.try_into().ok()?);
    Some(profile)
}

/// Parses an ICC profile into one for RGB pixels. A gray profile applies only to an image that `is_gray`.
pub(super) fn parse_icc_profile(bytes: &[u8], is_gray: bool) -> Option<ColorProfile> {
    let profile = ColorProfile::new_from_slice(bytes).ok()?;
    match profile.color_space {
        DataColorSpace::Rgb => Some(profile),
        DataColorSpace::Gray if is_gray => profile.gray_trc.map(create_profile),
        _ => None,
    }
}

/// Returns a profile with sRGB's primaries and `curve` as its transfer function.
fn create_profile(curve: ToneReprCurve) -> ColorProfile {
    let mut profile = ColorProfile::new_srgb();
    profile.cicp = None;
    [profile.red_trc, profile.green_trc, profile.blue_trc] = std::array::repeat(Some(curve));
    profile
}

/// Converts `image` from `profile` to sRGB. An unsupported profile leaves it unchanged, and so does one that
/// approximates sRGB, where conversion would only add rounding errors.
pub(super) fn convert_to_srgb(image: &mut RgbaImage, profile: &ColorProfile) {
    let options = TransformOptions { prefer_fixed_point: false, ..TransformOptions::default() };
    let Ok(transform) = profile.create_transform_8bit(Layout::Rgba, &ColorProfile::new_srgb(), Layout::Rgba, options)
    else {
        return;
    };
    let convert = |pixels: &[u8]| {
        let mut converted = vec![0; pixels.len()];
        transform.transform(pixels, &mut converted).is_ok().then_some(converted)
    };
    let samples: Vec<u8> = (0..=u8::MAX)
        .flat_map(|level| [[level, level, level, 255], [level, 128, 255 - level, 255]])
        .flatten()
        .collect();
    if convert(&samples).is_none_or(|converted| samples.iter().zip(converted).all(|(a, b)| a.abs_diff(b) <= 1)) {
        return;
    }
    for chunk in image.chunks_mut(1 << 16) {
        if let Some(converted) = convert(chunk) {
            chunk.copy_from_slice(&converted);
        }
    }
}
