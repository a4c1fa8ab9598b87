//! Finds the rows whose phrases stand in columns, and writes a page's text.

use super::layout::{Phrase, Row};
use super::spelling;
use crate::page::extract::writer::{Gap, Writer};

/// Rows that are more ems apart belong to different tables.
const ROW_GAP: f32 = 3.5;
/// So many rows with one phrase may stand between the others.
const SINGLES: usize = 2;
const MAX_COLUMNS: usize = 40;
/// Columns of running text have at least this many lines, of at least this many characters.
const PROSE_LINES: usize = 5;
const PROSE_CHARS: usize = 25;

/// Where a column starts and ends.
type Column = (f32, f32);
/// For each row and column, its phrases.
type Grid<'a> = Vec<Vec<Vec<&'a Phrase>>>;

pub fn text(rows: &[Row]) -> String {
    let (mut parts, mut written, mut at) = (Vec::new(), 0, 0);
    while at < rows.len() {
        let length = block_length(&rows[at..]);
        if let Some(block) =
            grid(&rows[at..at + length]).and_then(|grid| columns_of_text(&grid).or_else(|| table(&grid)))
        {
            parts.extend([running(&rows[written..at]), block]);
            written = at + length;
        }
        at += length.max(1);
    }
    parts.push(running(&rows[written..]));
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n")
}

/// Lines of code keep their indentation.
fn running(rows: &[Row]) -> String {
    const DEEPEST: f32 = 40.0;
    let pitch = |row: &Row| row[0].pitch.filter(|_| row.iter().all(|phrase| phrase.pitch.is_some()));
    let mut writer = Writer::default();
    for block in rows.chunk_by(|one, next| pitch(one).is_some() && pitch(next).is_some()) {
        let margin = block.iter().map(|row| row[0].start).fold(f32::MAX, f32::min);
        for row in block {
            let depth = pitch(row).map(|pitch| ((row[0].start - margin) / pitch).round());
            writer.gap(row[0].gap);
            writer.put(&" ".repeat(depth.filter(|depth| *depth <= DEEPEST).unwrap_or(0.0) as usize));
            writer.words(&row[0].text);
            for phrase in &row[1..] {
                writer.gap(phrase.gap);
                writer.words(&phrase.text);
            }
        }
    }
    spelling::finish(writer)
}

fn overlaps(phrase: &Phrase, (start, end): Column) -> bool {
    phrase.start < end && start < phrase.end
}

/// Whether a phrase lies over two cells of another row, as a title does.
fn spans(phrase: &Phrase, row: &Row) -> bool {
    let under = || row.iter().filter(|other| overlaps(phrase, (other.start, other.end)));
    under().map(|other| other.end).reduce(f32::min) < under().map(|other| other.start).reduce(f32::max)
}

fn has_cells(row: &Row) -> bool {
    row.len() <= 10 * MAX_COLUMNS && row.iter().any(|phrase| phrase.start >= row[0].end) && row.len() > 1
}

/// How many of the first rows may be a table.
fn block_length(rows: &[Row]) -> usize {
    let mut length = usize::from(has_cells(&rows[0]));
    let mut latest = &rows[0];
    for (at, row) in rows.iter().enumerate().skip(1) {
        let lowest = rows[at - 1].iter().map(|phrase| phrase.baseline).fold(f32::MAX, f32::min);
        let drop = (lowest - row.iter().map(|phrase| phrase.baseline).fold(f32::MIN, f32::max)) / row[0].size;
        if length == 0
            || at > length + SINGLES
            || !(0.0..ROW_GAP).contains(&drop)
            || !has_cells(row) && spans(&row[0], latest)
        {
            break;
        }
        latest = if has_cells(row) { row } else { latest };
        // A lone value, such as a sum, is a row. A lone line at the margin may be the next paragraph.
        if has_cells(row) || row[0].start >= rows[0][0].end {
            length = at + 1;
        }
    }
    length
}

fn grid(rows: &[Row]) -> Option<Grid<'_>> {
    let full: Vec<&Row> = rows.iter().filter(|row| has_cells(row)).collect();
    let mut extents: Vec<Column> = Vec::new();
    for (at, row) in full.iter().enumerate() {
        let near = &full[at.saturating_sub(1)..full.len().min(at + 2)];
        let own = row.iter().filter(|phrase| !near.iter().any(|other| spans(phrase, other)));
        extents.extend(own.map(|phrase| (phrase.start, phrase.end)));
    }
    // Lines of words that were placed one by one overlap all the time.
    if extents.len() * 5 < full.iter().map(|row| row.len()).sum::<usize>() * 4 {
        return None;
    }
    extents.sort_by(|a, b| a.0.total_cmp(&b.0));
    extents.dedup_by(|next, column| next.0 < column.1 && (column.1 = column.1.max(next.1), true).1);
    if full.len() < 2 || !(2..=MAX_COLUMNS).contains(&extents.len()) {
        return None;
    }
    let mut grid = vec![vec![Vec::new(); extents.len()]; rows.len()];
    for (row, cells) in rows.iter().zip(&mut grid) {
        for phrase in row {
            cells[extents.iter().position(|(_, end)| phrase.start < *end).unwrap_or(extents.len() - 1)]
                .push(phrase);
        }
    }
    // A heading that is set left, over numbers that are set right, has made a column of its own.
    for column in (1..extents.len()).rev() {
        let is_heading_alone =
            !grid[0][column - 1].is_empty() && grid[1..].iter().all(|row| row[column - 1].is_empty());
        if is_heading_alone && grid[0][column].is_empty() {
            for row in &mut grid {
                let values = row.remove(column);
                row[column - 1].extend(values);
            }
        }
    }
    Some(grid)
}

/// Some writers draw a page of columns line by line, across them all.
fn columns_of_text(grid: &Grid) -> Option<String> {
    let column = |at: usize| {
        let lines: Vec<&Phrase> = grid.iter().flat_map(|row| &row[at]).copied().collect();
        let widest = lines.iter().map(|line| line.end - line.start).fold(0.0, f32::max);
        let runs_on = |line: &&&Phrase| {
            let text = line.text.trim_end();
            line.end - line.start > widest * 0.8
                && text.len() >= PROSE_CHARS
                && !text.ends_with(['.', '?', '。'])
        };
        let gaps =
            lines.iter().map(|line| (if line.gap == Gap::Space { Gap::Line } else { line.gap }, &*line.text));
        (lines.iter().filter(runs_on).count() * 3 >= lines.len() * 2).then(|| spelling::text(gaps))
    };
    let columns: Option<Vec<String>> = (0..grid[0].len()).map(column).collect();
    columns.filter(|_| grid.len() >= PROSE_LINES).map(|columns| columns.join("\n\n"))
}

/// Two columns read as well without rules, as labels and their values.
fn table(grid: &Grid) -> Option<String> {
    let cell = |phrases: &Vec<&Phrase>| {
        spelling::text(phrases.iter().map(|phrase| (Gap::Space, &*phrase.text))).replace('|', "\\|")
    };
    let mut lines: Vec<_> = grid
        .iter()
        .map(|row| format!("| {} |", row.iter().map(cell).collect::<Vec<_>>().join(" | ")))
        .collect();
    lines.insert(1, "| --- ".repeat(grid[0].len()) + "|");
    // The words of a line part where its font changes, and make a column that no other row has.
    let is_stray = |column: usize| {
        let mut filled = grid.iter().filter(|row| !row[column].is_empty());
        let (Some(row), None) = (filled.next(), filled.next()) else { return false };
        let (before, own) = (row[..column].iter().flatten().next_back(), row[column][0]);
        before.is_some_and(|before| own.start - before.end < own.size / 2.0)
    };
    (grid[0].len() > 2 && !(1..grid[0].len()).any(is_stray)).then(|| lines.join("\n"))
}
