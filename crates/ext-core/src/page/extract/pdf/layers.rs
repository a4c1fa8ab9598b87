//! The layers that are switched off when a file is opened.

use hayro_syntax::object::{Array, Dict, Name, ObjectIdentifier};
use hayro_syntax::xref::XRef;

#[derive(Default)]
pub struct Layers {
    off: Vec<ObjectIdentifier>,
}

fn ids(layers: Option<Array>) -> Vec<ObjectIdentifier> {
    layers.iter().flat_map(|all| all.filter_iter::<Dict>()).filter_map(|layer| layer.obj_id()).collect()
}

fn says_off(dict: &Dict, key: &str) -> bool {
    dict.get::<Name>(key).is_some_and(|state| state.as_str() == "OFF")
}

impl Layers {
    pub fn of(file: &XRef) -> Option<Self> {
        let layers: Dict = file.get::<Dict>(file.root_id())?.get("OCProperties")?;
        let start: Dict = layers.get("D")?;
        let mut off = ids(if says_off(&start, "BaseState") { layers.get("OCGs") } else { start.get("OFF") });
        let on = ids(start.get("ON"));
        off.retain(|layer| !on.contains(layer));
        Some(Self { off })
    }

    /// `owner` is a layer, or a rule over several. Content under a rule other than the usual one counts as shown.
    pub fn hide(&self, owner: &Dict) -> bool {
        let is_off = |layer: &Dict| {
            let view = layer.get::<Dict>("Usage").and_then(|usage| usage.get::<Dict>("View"));
            layer.obj_id().is_some_and(|id| self.off.contains(&id))
                || view.is_some_and(|it| says_off(&it, "ViewState"))
        };
        let members: Vec<Dict> = match owner.get::<Array>("OCGs") {
            Some(members) => members.filter_iter().collect(),
            None => vec![owner.get("OCGs").unwrap_or_else(|| owner.clone())],
        };
        let is_usual = !owner.contains_key("VE")
            && owner.get::<Name>("P").is_none_or(|rule| matches!(rule.as_str(), "AnyOn" | "AllOn"));
        is_usual && !members.is_empty() && members.iter().all(is_off)
    }
}
