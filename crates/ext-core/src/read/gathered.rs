//! The rows that a walk through a list has found so far.

use std::collections::{HashMap, HashSet};

use crate::page::extract::rows::Part;

/// Fewer rows may share their names by chance.
const LEAST_OVERLAP: usize = 3;

/// Each row once, however often the page shows it again. Rows that one view holds twice stay twice.
#[derive(Default)]
pub struct Gathered {
    pub rows: Vec<Part>,
    counts: HashMap<String, usize>,
}

impl Gathered {
    pub fn has_all(&self, rows: &[Part]) -> bool {
        rows.iter().all(|row| self.counts.contains_key(&row.content()))
    }

    pub fn add(&mut self, rows: &[Part]) {
        let mut in_view: HashMap<String, usize> = HashMap::new();
        for row in rows {
            let content = row.content();
            let (seen, kept) =
                (in_view.entry(content.clone()).or_default(), self.counts.entry(content).or_default());
            *seen += 1;
            if *seen > *kept {
                *kept += 1;
                self.rows.push(row.clone());
            }
        }
    }

    /// Takes the new values of rows that have changed in their place, as prices and ages do. They are
    /// known by their names: the last ones of the view `before` lead the view `now`.
    pub fn refresh(&mut self, before: &[Part], now: &[Part]) {
        let [old, new] = [before, now].map(|view| view.iter().map(Part::name).collect::<Vec<_>>());
        let Some(start) = old.iter().position(|name| Some(name) == new.first()) else { return };
        let is_distinct = old.iter().flatten().collect::<HashSet<_>>().len() == old.len();
        if !is_distinct || !new.starts_with(&old[start..]) || start > 0 && old.len() - start < LEAST_OVERLAP {
            return;
        }
        for row in &now[..old.len() - start] {
            if !self.counts.contains_key(&row.content())
                && let Some(kept) = self.rows.iter_mut().rfind(|kept| kept.name() == row.name())
            {
                self.counts.insert(row.content(), 1);
                kept.clone_from(row);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::page::dom::testing::dom;
    use crate::page::extract::rows::{Sheet, collections};

    /// What is gathered from two views, each written as `name value, name value`.
    fn gathered(views: [&str; 2]) -> String {
        let [before, now] = views.map(|view| {
            let rows: String =
                view.split(", ").map(|row| format!("<tr><td>{}", row.replace(' ', "<td>"))).collect();
            collections(&dom(&format!("<table><tr><th>Name<th>Value{rows}</table>")), None).remove(0).rows
        });
        let mut gathered = Gathered::default();
        gathered.add(&before);
        gathered.refresh(&before, &now);
        gathered.add(&now);
        Sheet::new(&gathered.rows).rows.iter().map(|row| row.join(" ")).collect::<Vec<_>>().join(", ")
    }

    #[test]
    fn a_row_that_changes_in_its_place_is_no_new_row() {
        assert_eq!(gathered(["a 1, b 2", "a 5, b 2, c 3"]), "a 5, b 2, c 3");
        assert_eq!(gathered(["a 1, b 2, c 3, d 4", "b 9, c 3, d 4, e 5"]), "a 1, b 9, c 3, d 4, e 5");
    }

    #[test]
    fn a_row_that_only_shares_a_name_is_kept() {
        assert_eq!(gathered(["a 1, b 2", "b 3, c 4"]), "a 1, b 2, b 3, c 4");
        assert_eq!(gathered(["a 1, a 2", "a 3, a 4"]), "a 1, a 2, a 3, a 4");
        assert_eq!(gathered(["1 5, 2 6", "1 7, 2 8"]), "1 5, 2 6, 1 7, 2 8");
    }
}
