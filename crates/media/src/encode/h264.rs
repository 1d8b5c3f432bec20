//! OpenH264, with a quantiser that can change from one picture to the next.

use clickcast_model::{Error, Result};
use openh264::{
    OpenH264API,
    encoder::{BitRate, Complexity, Encoder, EncoderConfig, FrameRate, FrameType, RateControlMode, VuiConfig},
    formats::YUVSlices,
};
use openh264_sys2 as sys;

const KEY_FRAME_INTERVAL: u32 = 240;
const NAL_SPS: u8 = 7;
const NAL_PPS: u8 = 8;

pub struct H264 {
    codec: Encoder,
    /// `None` until the first picture.
    quantiser: Option<u8>,
    since_key_frame: u32,
}

/// A picture's NAL units, each after its length as MP4 has them. Only a key frame has parameter sets.
#[derive(Default)]
pub struct Sample {
    pub bytes: Vec<u8>,
    pub is_key_frame: bool,
    pub sps: Vec<u8>,
    pub pps: Vec<u8>,
}

impl H264 {
    pub fn new(fps: u32) -> Result<Self> {
        let config = EncoderConfig::new()
            .skip_frames(false)
            .rate_control_mode(RateControlMode::Off)
            .bitrate(BitRate::from_bps(10_000_000))
            .max_frame_rate(FrameRate::from_hz(fps as f32))
            .complexity(Complexity::Low)
            // These are made for cameras: they take a small change for noise, and leave it out. See `configure`.
            .background_detection(true)
            .adaptive_quantization(false)
            .scene_change_detect(false)
            .num_threads(1)
            .vui(VuiConfig::srgb().full_range(false));
        let mut codec = Encoder::with_api_config(OpenH264API::from_source(), config).map_err(Error::internal)?;
        // The wrapper silences OpenH264 only after the first frame has set it up, and printed its warnings.
        let mut level = sys::WELS_LOG_QUIET;
        // SAFETY: this option reads one integer, and changes nothing that the wrapper relies on.
        unsafe { codec.raw_api().set_option(sys::ENCODER_OPTION_TRACE_LEVEL, (&raw mut level).cast()) };
        Ok(Self { codec, quantiser: None, since_key_frame: 0 })
    }

    /// Sets what the wrapper has no option for. CABAC makes files a fifth smaller, and takes effect only when the codec
    /// restarts, which turning off background detection makes it do.
    fn configure(&mut self, quantiser: u8) -> Result<()> {
        let (mut options, id) = (sys::SEncParamExt::default(), sys::ENCODER_OPTION_SVC_ENCODE_PARAM_EXT);
        // SAFETY: this option reads or writes one `SEncParamExt`. The picture's size and format stay as they are.
        let status = unsafe {
            self.codec.raw_api().get_option(id, (&raw mut options).cast());
            (options.iEntropyCodingModeFlag, options.bEnableBackgroundDetection) = (1, false);
            options.sSpatialLayers[0].uiProfileIdc = sys::PRO_HIGH;
            options.sSpatialLayers[0].iDLayerQp = quantiser.into();
            self.codec.raw_api().set_option(id, (&raw mut options).cast())
        };
        if status == 0 { Ok(()) } else { Err(Error::internal(format!("OpenH264 refused its options: {status}"))) }
    }

    pub fn encode(&mut self, picture: &YUVSlices, quantiser: u8) -> Result<Sample> {
        let before = self.quantiser.replace(quantiser);
        if before.is_none() {
            // The wrapper sets the codec up with its first picture, and it takes no options until then.
            self.codec.encode(picture).map_err(Error::internal)?;
        }
        if before != Some(quantiser) {
            self.configure(quantiser)?;
        }
        // Refining a rough picture costs nearly as much as a key frame, and would leave faint traces of it.
        if before.is_none_or(|before| before > quantiser) || self.since_key_frame >= KEY_FRAME_INTERVAL {
            self.codec.force_intra_frame();
        }
        let encoded = self.codec.encode(picture).map_err(Error::internal)?;
        let mut sample = Sample { is_key_frame: encoded.frame_type() == FrameType::IDR, ..Sample::default() };
        self.since_key_frame = if sample.is_key_frame { 0 } else { self.since_key_frame + 1 };
        for layer in (0..encoded.num_layers()).filter_map(|index| encoded.layer(index)) {
            for unit in (0..layer.nal_count()).filter_map(|index| layer.nal_unit(index)) {
                // H.264 prefixes each NAL unit with a start code: zeros and a one.
                let unit = &unit[unit.iter().position(|&byte| byte == 1).map_or(0, |one| one + 1)..];
                match unit[0] & 0x1f {
                    NAL_SPS => sample.sps = unit.into(),
                    NAL_PPS => sample.pps = unit.into(),
                    _ => sample.bytes.extend((unit.len() as u32).to_be_bytes().iter().chain(unit)),
                }
            }
        }
        Ok(sample)
    }
}
