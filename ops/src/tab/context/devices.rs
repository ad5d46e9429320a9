//! The phones, tablets and desktop browsers that a context can pass for.

use serde_json::Value;

use self::Agent::{AndroidPhone, AndroidTablet, Desktop, IPad, IPhone};
use super::options::{ContextOptions, Size};
use crate::codes;
use crate::error::Result;
use crate::text::quote;

const CHROME: &str = "AppleWebKit/537.36 (KHTML, like Gecko) Chrome/156.0.0.0";
const SAFARI: &str = "AppleWebKit/605.1.15 (KHTML, like Gecko) Version/26.0";
const WINDOWS: &str = "Windows NT 10.0; Win64; x64";

/// Each but the last has the version of its system.
#[derive(Clone, Copy)]
enum Agent {
    IPhone(&'static str),
    IPad(&'static str),
    AndroidPhone(&'static str),
    AndroidTablet(&'static str),
    Desktop,
}

/// Names; the screen's width and height; the page's height within the browser's bars; its size on its side; the scale.
type Row = (&'static [&'static str], Agent, [u16; 2], u16, [u16; 2], f64);

const ROWS: &[Row] = &[
    (&["iPhone SE"], IPhone("10_3_1"), [320, 568], 568, [568, 320], 2.0),
    (&["iPhone 6", "iPhone 7", "iPhone 8"], IPhone("11_0"), [375, 667], 667, [667, 375], 2.0),
    (&["iPhone 6 Plus", "iPhone 7 Plus", "iPhone 8 Plus"], IPhone("11_0"), [414, 736], 736, [736, 414], 3.0),
    (&["iPhone SE (3rd gen)"], IPhone("18_5"), [375, 667], 667, [667, 375], 2.0),
    (&["iPhone X"], IPhone("11_0"), [375, 812], 812, [812, 375], 3.0),
    (&["iPhone XR"], IPhone("12_0"), [414, 896], 896, [896, 414], 3.0),
    (&["iPhone 11"], IPhone("12_2"), [414, 896], 715, [800, 364], 2.0),
    (&["iPhone 11 Pro"], IPhone("12_2"), [375, 812], 635, [724, 325], 3.0),
    (&["iPhone 11 Pro Max"], IPhone("12_2"), [414, 896], 715, [808, 364], 3.0),
    (&["iPhone 12 Mini"], IPhone("14_4"), [375, 812], 629, [712, 325], 3.0),
    (&["iPhone 12", "iPhone 12 Pro"], IPhone("14_4"), [390, 844], 664, [750, 340], 3.0),
    (&["iPhone 12 Pro Max"], IPhone("14_4"), [428, 926], 746, [832, 378], 3.0),
    (&["iPhone 13 Mini"], IPhone("15_0"), [375, 812], 629, [712, 327], 3.0),
    (&["iPhone 13", "iPhone 13 Pro"], IPhone("15_0"), [390, 844], 664, [750, 342], 3.0),
    (&["iPhone 13 Pro Max"], IPhone("15_0"), [428, 926], 746, [832, 380], 3.0),
    (&["iPhone 14"], IPhone("16_0"), [390, 844], 664, [750, 340], 3.0),
    (&["iPhone 14 Plus"], IPhone("16_0"), [428, 926], 746, [832, 378], 3.0),
    (&["iPhone 14 Pro"], IPhone("16_0"), [393, 852], 660, [734, 343], 3.0),
    (&["iPhone 14 Pro Max"], IPhone("16_0"), [430, 932], 740, [814, 380], 3.0),
    (&["iPhone 15", "iPhone 15 Pro"], IPhone("17_5"), [393, 852], 659, [734, 343], 3.0),
    (&["iPhone 15 Plus", "iPhone 15 Pro Max"], IPhone("17_5"), [430, 932], 739, [814, 380], 3.0),
    (&["iPhone 16"], IPhone("18_7"), [393, 852], 659, [734, 343], 3.0),
    (&["iPhone 16 Plus"], IPhone("18_7"), [430, 932], 739, [814, 380], 3.0),
    (&["iPhone 16e", "iPhone 17e"], IPhone("18_7"), [390, 844], 651, [726, 340], 3.0),
    (&["iPhone 16 Pro", "iPhone 17", "iPhone 17 Pro"], IPhone("18_7"), [402, 874], 681, [756, 352], 3.0),
    (&["iPhone 16 Pro Max", "iPhone 17 Pro Max"], IPhone("18_7"), [440, 956], 763, [838, 390], 3.0),
    (&["iPhone Air"], IPhone("18_7"), [420, 912], 719, [794, 370], 3.0),
    (&["iPad Mini", "iPad (gen 5)", "iPad (gen 6)"], IPad("12_2"), [768, 1024], 1024, [1024, 768], 2.0),
    (&["iPad (gen 7)"], IPad("12_2"), [810, 1080], 1080, [1080, 810], 2.0),
    (&["iPad (gen 11)"], IPad("18_5"), [656, 944], 944, [944, 656], 2.5),
    (&["iPad Pro 11"], IPad("12_2"), [834, 1194], 1194, [1194, 834], 2.0),
    (&["Pixel 2"], AndroidPhone("8.0"), [411, 731], 731, [731, 411], 2.625),
    (&["Pixel 3"], AndroidPhone("9"), [393, 786], 786, [786, 393], 2.75),
    (&["Pixel 4"], AndroidPhone("10"), [353, 745], 745, [745, 353], 3.0),
    (&["Pixel 5"], AndroidPhone("11"), [393, 851], 727, [802, 293], 2.75),
    (&["Pixel 6", "Pixel 6a"], AndroidPhone("12"), [412, 915], 839, [863, 360], 2.625),
    (&["Pixel 6 Pro", "Pixel 7 Pro"], AndroidPhone("13"), [412, 892], 816, [840, 360], 3.5),
    (&["Pixel 7", "Pixel 7a", "Pixel 8", "Pixel 8a"], AndroidPhone("14"), [412, 915], 839, [863, 360], 2.625),
    (&["Pixel 8 Pro", "Pixel 9 Pro XL", "Pixel 10 Pro XL"], AndroidPhone("16"), [448, 997], 921, [945, 396], 3.0),
    (&["Pixel 9", "Pixel 10"], AndroidPhone("16"), [360, 808], 732, [756, 308], 3.0),
    (&["Pixel 9 Pro", "Pixel 10 Pro"], AndroidPhone("16"), [427, 952], 876, [900, 375], 3.0),
    (&["Pixel 2 XL"], AndroidPhone("8.0.0"), [411, 823], 823, [823, 411], 3.5),
    (&["Nexus 4"], AndroidPhone("4.4.2"), [384, 640], 640, [640, 384], 2.0),
    (&["Nexus 5X"], AndroidPhone("8.0.0"), [412, 732], 732, [732, 412], 2.625),
    (&["Nexus 6", "Nexus 6P"], AndroidPhone("8.0.0"), [412, 732], 732, [732, 412], 3.5),
    (&["Nexus 7"], AndroidTablet("6.0.1"), [600, 960], 960, [960, 600], 2.0),
    (&["Nexus 10"], AndroidTablet("6.0.1"), [800, 1280], 1280, [1280, 800], 2.0),
    (&["Galaxy S III", "Galaxy Note II"], AndroidPhone("4.1"), [360, 640], 640, [640, 360], 2.0),
    (&["Galaxy S5", "Galaxy Note 3", "Nexus 5", "Moto G4"], AndroidPhone("6.0"), [360, 640], 640, [640, 360], 3.0),
    (&["Galaxy S8"], AndroidPhone("7.0"), [360, 740], 740, [740, 360], 3.0),
    (&["Galaxy S9+"], AndroidPhone("8.0.0"), [320, 658], 658, [658, 320], 4.5),
    (&["Galaxy S24"], AndroidPhone("14"), [360, 780], 780, [780, 360], 3.0),
    (&["Galaxy A55"], AndroidPhone("14"), [480, 1040], 1040, [1040, 480], 2.25),
    (&["Galaxy Tab S4"], AndroidTablet("8.1.0"), [712, 1138], 1138, [1138, 712], 2.25),
    (&["Galaxy Tab S9"], AndroidTablet("14"), [640, 1024], 1024, [1024, 640], 2.5),
    (&["Desktop Chrome", "Desktop Edge", "Desktop Firefox"], Desktop, [1920, 1080], 720, [1280, 720], 1.0),
    (&["Desktop Chrome HiDPI", "Desktop Edge HiDPI"], Desktop, [1792, 1120], 720, [1280, 720], 2.0),
    (&["Desktop Firefox HiDPI", "Desktop Safari"], Desktop, [1792, 1120], 720, [1280, 720], 2.0),
];

impl Agent {
    fn text(self, name: &str) -> String {
        let rest = match self {
            IPhone(os) => format!("(iPhone; CPU iPhone OS {os} like Mac OS X) {SAFARI} Mobile/15E148 Safari/604.1"),
            IPad(os) => format!("(iPad; CPU OS {os} like Mac OS X) {SAFARI} Mobile/15E148 Safari/604.1"),
            AndroidPhone(os) => format!("(Linux; Android {os}; {name}) {CHROME} Mobile Safari/537.36"),
            AndroidTablet(os) => format!("(Linux; Android {os}; {name}) {CHROME} Safari/537.36"),
            Desktop if name.contains("Firefox") => format!("({WINDOWS}; rv:156.0) Gecko/20100101 Firefox/156.0"),
            Desktop if name.contains("Safari") => {
                format!("(Macintosh; Intel Mac OS X 10_15_7) {SAFARI} Safari/605.1.15")
            }
            Desktop if name.contains("Edge") => format!("({WINDOWS}) {CHROME} Safari/537.36 Edg/156.0.0.0"),
            Desktop => format!("({WINDOWS}) {CHROME} Safari/537.36"),
        };
        format!("Mozilla/5.0 {rest}")
    }
}

fn all() -> Vec<(String, ContextOptions)> {
    let size = |[width, height]: [u16; 2]| Some(Size { width, height });
    let mut all = Vec::new();
    for &(names, agent, screen, height, wide, scale) in ROWS {
        let is_handheld = !matches!(agent, Desktop);
        for name in names {
            let device = |viewport| ContextOptions {
                user_agent: Some(agent.text(name)),
                viewport: size(viewport),
                screen: size(screen),
                device_scale_factor: Some(scale),
                is_mobile: Some(is_handheld),
                has_touch: Some(is_handheld),
                ..ContextOptions::default()
            };
            all.push((name.to_string(), device(if is_handheld { [screen[0], height] } else { wide })));
            all.extend(is_handheld.then(|| (format!("{name} landscape"), device(wide))));
        }
    }
    all
}

pub(super) fn find(name: &str) -> Result<ContextOptions> {
    let all = all();
    let distance = |known: &str| strsim::levenshtein(&known.to_lowercase(), &name.to_lowercase());
    let (nearest, options) = all.into_iter().min_by_key(|(known, _)| distance(known)).unwrap_or_default();
    (distance(&nearest) == 0).then_some(options).ok_or_else(|| {
        let hint = format!("The nearest is {}. `tabshell eval 'Object.keys(devices)'` lists them.", quote(&nearest));
        codes::BAD_ARGUMENT.error(format!("there is no device {}", quote(name))).with_hint(hint)
    })
}

/// The JSON text of each device's options, by its name.
pub fn devices_as_json() -> String {
    Value::from_iter(all().into_iter().map(|(name, options)| (name, options.given()))).to_string()
}
