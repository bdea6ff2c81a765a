//! Seeded synthetic manifests, with the shapes and sizes of published ones and invented text.

/// `(share of manifests, bytes)`: that share of published manifests is no larger than this.
const SIZES: [(f64, f64); 10] = [
    (0.0, 160.0),
    (0.1, 450.0),
    (0.25, 930.0),
    (0.5, 2_550.0),
    (0.75, 6_400.0),
    (0.9, 15_300.0),
    (0.95, 30_000.0),
    (0.99, 72_000.0),
    (0.998, 130_000.0),
    (1.0, 300_000.0),
];

const WORDS: &str = "the a of to when each for with your all in is how many more less should can after \
    show hide allow spawn drop craft repair stack harvest cook burn freeze heal open share reveal \
    health hunger sanity damage speed range radius chance amount duration size rate cost limit delay \
    player boss hound spider beefalo rabbit chest lantern torch backpack armor spear boat garden berry \
    winter summer night dusk cave ocean map icon widget recipe fuel loot wall trap tent portal server \
    extra faster slower nearby automatic custom rare giant ancient lunar shadow golden infinite classic";
const HANZI: &str = "的是否显示开启关闭玩家物品数量时间范围伤害速度生命饥饿精神制作配方地图图标自动\
    设置默认概率掉落箱子背包洞穴季节冬夏夜晚燃料耐久修理采集种植烹饪";
const FLAGS: [&str; 6] = [
    "dst_compatible",
    "all_clients_require_mod",
    "client_only_mod",
    "dont_starve_compatible",
    "reign_of_giants_compatible",
    "shipwrecked_compatible",
];

const HELPERS: &str = r#"local function Header(title)
	return { name = "", label = title, options = { { description = "", data = 0 } }, default = 0 }
end

local function Option(name, label, hover, options, default)
	return { name = name, label = label, hover = hover or "", options = options, default = default }
end

local function Range(first, last, step, unit)
	local choices = {}
	for value = first, last, step do
		choices[#choices + 1] = { description = value .. unit, data = value }
	end
	return choices
end

"#;
const KEY_LIST: &str = r#"local letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
local keys = { { description = "None", data = 0 } }
for i = 1, #letters do
	keys[i + 1] = { description = letters:sub(i, i), data = letters:lower():byte(i) }
end

"#;

/// `count` manifests that all load in the game's environment. The same seed gives the same text.
pub fn manifests(seed: u64, count: usize) -> Vec<String> {
    let mut random =
        Random { state: seed, words: WORDS.split_whitespace().collect(), hanzi: HANZI.chars().collect() };
    (0..count).map(|_| Author::new(&mut random).manifest()).collect()
}

struct Random {
    state: u64,
    words: Vec<&'static str>,
    hanzi: Vec<char>,
}

impl Random {
    /// SplitMix64, scaled to `0.0..1.0`.
    fn fraction(&mut self) -> f64 {
        self.state = self.state.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.state ^ (self.state >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((mixed ^ (mixed >> 31)) >> 11) as f64 / (1u64 << 53) as f64
    }

    fn chance(&mut self, probability: f64) -> bool {
        self.fraction() < probability
    }

    fn between(&mut self, low: usize, high: usize) -> usize {
        low + (self.fraction() * (high - low + 1) as f64) as usize
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.between(0, items.len() - 1)]
    }

    fn word(&mut self) -> &'static str {
        let index = self.between(0, self.words.len() - 1);
        self.words[index]
    }

    fn english(&mut self, most_words: usize) -> String {
        let words: Vec<_> = (0..self.between(most_words / 3 + 1, most_words)).map(|_| self.word()).collect();
        let mut text = words.join(" ");
        text[..1].make_ascii_uppercase();
        text
    }

    fn chinese(&mut self, most_words: usize) -> String {
        (0..self.between(most_words / 2 + 1, most_words * 2))
            .map(|_| {
                let index = self.between(0, self.hanzi.len() - 1);
                self.hanzi[index]
            })
            .collect()
    }

    fn size(&mut self) -> usize {
        let share = self.fraction();
        let above = SIZES.partition_point(|&(bound, _)| bound <= share);
        let ((low_share, low), (high_share, high)) = (SIZES[above - 1], SIZES[above]);
        (low + (high - low) * (share - low_share) / (high_share - low_share)) as usize
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Language {
    English,
    Chinese,
    /// `zh and "..." or "..."`
    Conditional,
    /// `ChooseTranslationTable({"...", zh = "..."})`
    TranslationTable,
}

/// One author's habits, which hold throughout a manifest.
struct Author<'a> {
    random: &'a mut Random,
    size: usize,
    language: Language,
    uses_helpers: bool,
    binds_keys: bool,
    comment_chance: f64,
    indent: &'static str,
    equals: &'static str,
    padding: &'static str,
}

impl<'a> Author<'a> {
    fn new(random: &'a mut Random) -> Self {
        use Language::*;
        let size = random.size();
        let (languages, helper_chance): (&[Language], _) = match size {
            0..1_500 => (&[English, English, English, Chinese], 0.0),
            1_500..8_000 => (&[English, English, English, English, Chinese, Conditional], 0.3),
            _ => (&[English, English, Chinese, Conditional, Conditional, TranslationTable], 0.65),
        };
        Self {
            size,
            language: random.pick(languages),
            uses_helpers: random.chance(helper_chance),
            binds_keys: random.chance(helper_chance / 3.0),
            comment_chance: random.pick(&[0.0, 0.0, 0.1, 0.5]),
            indent: random.pick(&["\t", "\t", "    ", "    ", "  "]),
            equals: random.pick(&[" = ", " = ", " = ", "="]),
            padding: random.pick(&["", " "]),
            random,
        }
    }

    fn manifest(mut self) -> String {
        let mut source = String::new();
        if self.language == Language::Conditional {
            source += "local zh = locale == \"zh\" or locale == \"zhr\"\n\n";
        }
        for (name, value) in self.header_fields() {
            // The fields up to `api_version` are the ones that the game requires.
            if source.len() > self.size && source.contains("api_version") {
                break;
            }
            source += &self.comment("");
            source += &format!("{name}{}{value}\n{}", self.equals, self.random.pick(&["", "", "\n"]));
        }
        if source.len() + 150 < self.size {
            self.write_options(&mut source);
        }
        if self.random.chance(0.2) { source.replace('\n', "\r\n") } else { source }
    }

    fn header_fields(&mut self) -> Vec<(&'static str, String)> {
        let version = format!("\"{}.{}\"", self.random.between(0, 4), self.random.between(0, 30));
        let description = if self.size > 900 && self.random.chance(0.55) {
            let lines = self.random.between(1, (self.size / 400).min(16));
            let text: String = (0..lines).map(|_| self.random.english(14) + ".\n").collect();
            format!("[[\n{text}]]")
        } else {
            self.text(14)
        };
        let mut fields = vec![
            ("name", self.text(4)),
            ("version", version),
            ("description", description + self.random.pick(&["", "", " .. \"\\nVersion \" .. version"])),
            ("author", format!("\"{}{}\"", self.random.word(), self.random.between(1, 999))),
            ("api_version", "10".into()),
            ("icon_atlas", "\"modicon.xml\"".into()),
            ("icon", "\"modicon.tex\"".into()),
        ];
        for flag in &FLAGS[..self.random.between(3, FLAGS.len())] {
            fields.push((flag, (*flag == "dst_compatible" || self.random.chance(0.4)).to_string()));
        }
        fields.push(("forumthread", "\"\"".into()));
        if self.random.chance(0.4) {
            fields.push(("priority", format!("-{}", self.random.between(1, 9_999))));
        }
        if self.random.chance(0.5) {
            let tags = format!("{{\"{}\", \"{}\"}}", self.random.word(), self.random.word());
            fields.push(("server_filter_tags", tags));
        }
        fields
    }

    fn write_options(&mut self, source: &mut String) {
        if self.uses_helpers {
            let switch = self.switch(1);
            *source += &format!("{}local switch = {switch}\n\n", HELPERS.replace('\t', self.indent));
        }
        if self.binds_keys {
            *source += &KEY_LIST.replace('\t', self.indent);
        }
        *source += &format!("configuration_options{}{{\n", self.equals);
        loop {
            *source += &self.comment(self.indent);
            let option = self.option();
            *source += &format!("{}{option},\n", self.indent);
            if source.len() + 150 >= self.size {
                break;
            }
        }
        *source += "}\n";
    }

    fn option(&mut self) -> String {
        let through_helper = self.uses_helpers && self.random.chance(0.6);
        if through_helper && self.random.chance(0.15) {
            return format!("Header({})", self.text(3));
        }
        let name = format!("\"{}_{}\"", self.random.word(), self.random.word());
        let name = if self.random.chance(0.3) { name.to_uppercase() } else { name };
        let (label, hover) = (self.text(4), self.text(12));
        let (choices, default) = self.choices();
        if through_helper {
            return format!("Option({name}, {label}, {hover}, {choices}, {default})");
        }
        let fields =
            [("name", name), ("label", label), ("hover", hover), ("options", choices), ("default", default)];
        self.table(1, &fields.map(|(key, value)| format!("{key}{}{value}", self.equals)))
    }

    /// An expression for an option's choices, and its default.
    fn choices(&mut self) -> (String, String) {
        let step = self.random.pick(&[1.0, 1.0, 2.0, 5.0, 10.0, 25.0, 0.25, 0.5]);
        let unit = self.random.pick(&["", "", "%", "x", " days", "s"]);
        match self.random.between(0, 9) {
            0 if self.binds_keys => ("keys".into(), self.random.between(97, 122).to_string()),
            0..=2 if self.uses_helpers => ("switch".into(), "true".into()),
            0..=3 => (self.switch(2), self.random.chance(0.5).to_string()),
            4 if self.uses_helpers => {
                let last = step * self.random.between(4, 30) as f64;
                (format!("Range(0, {last}, {step}, \"{unit}\")"), step.to_string())
            }
            4..=7 => {
                let values = (1..=self.random.between(3, 11)).map(|index| step * index as f64);
                let rows: Vec<_> = values
                    .map(|value| self.choice(&format!("\"{value}{unit}\""), &value.to_string()))
                    .collect();
                (self.table(2, &rows), step.to_string())
            }
            _ => {
                let (mut rows, mut data) = (Vec::new(), String::new());
                for _ in 0..self.random.between(2, 6) {
                    let description = self.text(2);
                    data = format!("\"{}\"", self.random.word());
                    rows.push(self.choice(&description, &data));
                }
                (self.table(2, &rows), data)
            }
        }
    }

    fn switch(&mut self, depth: usize) -> String {
        let (on, off) = self.random.pick(&[("Yes", "No"), ("On", "Off"), ("Enabled", "Disabled")]);
        let (on, off) = (self.translated(on, "开启"), self.translated(off, "关闭"));
        let rows = [self.choice(&on, "true"), self.choice(&off, "false")];
        self.table(depth, &rows)
    }

    fn choice(&mut self, description: &str, data: &str) -> String {
        let Self { equals, padding, .. } = *self;
        let hover =
            if self.random.chance(0.15) { format!(", hover{equals}{}", self.text(8)) } else { String::new() };
        format!("{{{padding}description{equals}{description}, data{equals}{data}{hover}{padding}}}")
    }

    /// A constructor with one row a line.
    fn table(&self, depth: usize, rows: &[String]) -> String {
        let margin = self.indent.repeat(depth);
        let rows = rows.join(&format!(",\n{margin}{}", self.indent));
        format!("{{\n{margin}{}{rows},\n{margin}}}", self.indent)
    }

    fn text(&mut self, most_words: usize) -> String {
        let (english, chinese) = (self.random.english(most_words), self.random.chinese(most_words));
        self.translated(&english, &chinese)
    }

    fn translated(&self, english: &str, chinese: &str) -> String {
        match self.language {
            Language::English => format!("\"{english}\""),
            Language::Chinese => format!("\"{chinese}\""),
            Language::Conditional => format!("(zh and \"{chinese}\" or \"{english}\")"),
            Language::TranslationTable => {
                format!("ChooseTranslationTable({{\"{english}\", zh = \"{chinese}\"}})")
            }
        }
    }

    /// A comment line, or nothing.
    fn comment(&mut self, margin: &str) -> String {
        if self.random.chance(self.comment_chance) {
            format!("{margin}-- {}\n", self.random.english(14))
        } else {
            String::new()
        }
    }
}
