use super::text;
use crate::Kind;

const HELVETICA: &str = "/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding";
const COMPOSITE: &str = "/Subtype/Type0/Encoding/Identity-H/DescendantFonts[<</DW 1000>>]";

/// A file of one page. Object 5 is a stream with `extra` in it, which is also the form `/X`.
/// Object 6 also stands for the layer `/Off`.
fn pdf(font: &str, content: &str, extra: &str, trailer: &str) -> Vec<u8> {
    let stream =
        |entries, data: &str| format!("<<{entries}/Length {}>>\nstream\n{data}\nendstream", data.len());
    let others =
        "/XObject<</X 5 0 R>>/Properties<</Off 6 0 R>>/ExtGState<</Clear<</ca 0>>/Marker<</BM/Multiply>>>>";
    let resources = format!("<</Font<</F<</Type/Font{font}>>>>{others}>>");
    let objects = [
        "<</Type/Catalog/Pages 2 0 R/OCProperties<</D<</OFF[6 0 R]>>>>>>".into(),
        "<</Type/Pages/Kids[3 0 R]/Count 1>>".into(),
        format!("<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Resources{resources}>>"),
        stream("", &format!("BT /F 10 Tf 50 700 Td {content} ET")),
        stream("/Subtype/Form", extra),
        "<</Title <FEFF4E2D0041>>>".into(),
    ];
    let (mut file, mut table) = ("%PDF-1.7\n".to_owned(), "xref\n0 7\n0000000000 65535 f \n".to_owned());
    for (number, object) in (1..).zip(objects) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    format!(
        "{file}{table}trailer\n<</Size 7/Root 1 0 R/Info 6 0 R{trailer}>>\nstartxref\n{}\n%%EOF",
        file.len()
    )
    .into()
}

fn body(font: &str, content: &str, extra: &str) -> String {
    text(&pdf(font, content, extra, "")).unwrap().body
}

#[track_caller]
fn check_refusal(file: &[u8], cause: &str) {
    let error = text(file).unwrap_err();
    assert!(error.kind == Kind::Unreadable && error.message.contains(cause), "{error:?}");
}

#[test]
fn positions_become_spaces_lines_and_paragraphs() {
    let content = r"[(W) 80 (ide) -300 (caf\351)] TJ 12 TL (next) ' 0 -30 Td (far) Tj";
    assert_eq!(body(HELVETICA, content, ""), "Wide café\nnext\n\nfar");
    assert_eq!(body(HELVETICA, "0 1 -1 0 0 0 Tm (a) Tj (b) Tj 0 -12 Td (c) Tj", ""), "ab\nc");
}

#[test]
fn codes_are_read_through_the_font() {
    let map = "1 begincodespacerange <0000> <FFFF> endcodespacerange 2 beginbfchar <0001> <4E2D> <0002> <6587> endbfchar";
    assert_eq!(body(&format!("{COMPOSITE}/ToUnicode 5 0 R"), "<00010002> Tj", map), "中文");
    assert_eq!(body("/Encoding<</Differences[1/fi/uni00E9]>>", r"(\001n\002) Tj", ""), "finé");
    assert_eq!(body(HELVETICA, "/Span<</ActualText(ok)>> BDC (xyz) Tj EMC (!) Tj", ""), "ok!");
}

#[test]
fn hebrew_is_put_in_reading_order() {
    assert_eq!(
        body("/Encoding<</Differences[1/alef/bet]>>", r"(a \002\001 12) Tj", ""),
        "a \u{5d0}\u{5d1} 12"
    );
    assert_eq!(
        body("/Encoding<</Differences[1/alef/bet]>>", r"(\002\002 1.50 \002\001) Tj", ""),
        "אב 1.50 בב"
    );
}

fn case(name: &str) -> String {
    let path = format!("{}/../../tests/cases/reading/{name}.pdf", env!("CARGO_MANIFEST_DIR"));
    text(&std::fs::read(path).unwrap()).unwrap().body
}

/// Draws each text at its place.
fn placed(texts: &[(u32, u32, &str)]) -> String {
    body(
        HELVETICA,
        &texts.iter().map(|(x, y, text)| format!("1 0 0 1 {x} {y} Tm ({text}) Tj ")).collect::<String>(),
        "",
    )
}

#[test]
fn what_is_drawn_twice_is_read_once() {
    assert_eq!(case("drawn-twice"), "Amount due: 150");
    assert_eq!(body(HELVETICA, "(All 1100) Tj 0.4 0.2 Td (All 1100) Tj", ""), "All 1100");
}

#[test]
fn a_blank_cell_keeps_its_column() {
    let table =
        "| Item | Paid out | Paid in |\n| --- | --- | --- |\n| Diesel | 80.00 |  |\n| Deposit |  | 45.00 |";
    assert_eq!(case("blank-cells"), table);
    let head = [(50, 700, "Item"), (150, 700, "Out"), (300, 700, "In")];
    let rows = [
        (50, 680, "Long"),
        (50, 668, "rope"),
        (230, 680, "8.00"),
        (50, 650, "Fee"),
        (380, 650, "4.00"),
        (380, 630, "9"),
    ];
    assert_eq!(
        placed(&[&head[..], &rows].concat()),
        "| Item | Out | In |\n| --- | --- | --- |\n| Long rope | 8.00 |  |\n| Fee |  | 4.00 |\n|  |  | 9 |"
    );
}

#[test]
fn narrow_letters_of_a_standard_font_stay_in_their_column() {
    let rows = [
        (50, 700, "Item"),
        (110, 700, "Out"),
        (150, 700, "In"),
        (50, 688, "little illicit till"),
        (150, 688, "4"),
    ];
    assert!(placed(&rows).ends_with("| little illicit till |  | 4 |"), "{}", placed(&rows));
}

#[test]
fn columns_of_text_are_read_one_after_the_other() {
    let line = |side: &str| format!("{side} words that fill the whole line");
    let (left, right) = (line("left"), line("next"));
    let across: Vec<_> =
        (0..5).flat_map(|at| [(50, 700 - 12 * at, &*left), (300, 700 - 12 * at, &*right)]).collect();
    assert_eq!(placed(&across), format!("{}\n\n{}", [&*left; 5].join("\n"), [&*right; 5].join("\n")));
}

#[test]
fn a_form_gives_its_values_beside_their_labels() {
    assert_eq!(case("filled-form"), "Berth request\n\nBoat: Grey Heron\n\nLength in metres: 11.4");
}

#[test]
fn raised_and_lowered_digits_stay_apart() {
    let content =
        "(10) Tj /F 7 Tf 4 Ts (6) Tj /F 10 Tf 0 Ts ( H) Tj /F 7 Tf -2 Ts (2) Tj /F 10 Tf 0 Ts (O) Tj";
    assert_eq!(body(HELVETICA, content, ""), "10^6 H_2O");
}

#[test]
fn text_that_is_not_shown_stays_out() {
    let hidden = "q 1 g (white) Tj Q q 3 Tr (undrawn) Tj Q -900 0 Td (away) Tj";
    let file =
        pdf(HELVETICA, &format!("0 690 90 30 re f q 1 1 1 rg (banner) Tj Q 0 -99 Td {hidden}"), "", "");
    let extracted = text(&file).unwrap();
    assert_eq!(extracted.body, "banner");
    assert!(extracted.warnings[0].starts_with("16 characters"), "{:?}", extracted.warnings);
}

#[test]
fn the_title_is_read() {
    assert_eq!(text(&pdf(HELVETICA, "(a) Tj", "", "")).unwrap().title, "中A");
}

#[test]
fn a_form_that_draws_itself_ends() {
    assert_eq!(body(HELVETICA, "/X Do", "(a) Tj /X Do"), "a".repeat(12));
}

#[test]
fn a_file_without_readable_text_says_why() {
    let keys = format!("/O <{0}>/U <{0}>", "AB".repeat(32));
    let encryption = format!("/ID[<01><01>]/Encrypt<</Filter/Standard/V 1/R 2/P -4{keys}>>");
    check_refusal(&pdf(HELVETICA, "(a) Tj", "", &encryption), "password");
    check_refusal(&pdf(HELVETICA, "", "", ""), "scanned");
    check_refusal(&pdf(COMPOSITE, "<0001> Tj", "", ""), "fonts");
    check_refusal(b"%PDF-1.7\nnothing follows", "damaged");
    check_refusal(b"", "damaged");
}

#[test]
fn a_file_cut_anywhere_gives_its_text_or_an_error() {
    let file = pdf(HELVETICA, "(whole) Tj", "", "");
    for length in 0..file.len() {
        match text(&file[..length]) {
            Ok(extracted) => assert_eq!(extracted.body, "whole"),
            Err(error) => assert_eq!(error.kind, Kind::Unreadable),
        }
    }
}

#[test]
fn a_letter_of_another_size_is_never_taken_for_a_second_drawing() {
    // In ems of their own size, both stand equally far from the page's corner.
    let content = "1 0 0 1 200 400 Tm /F 20 Tf (7) Tj 1 0 0 1 100 200 Tm /F 10 Tf (75) Tj";
    assert_eq!(body(HELVETICA, content, ""), "7\n\n75");
}

#[test]
fn a_space_that_is_taken_back_parts_no_word() {
    assert_eq!(body(HELVETICA, "-2.9 Tw (giv en) Tj 0 Tw ( twice) Tj", ""), "given twice");
}

#[test]
fn an_accent_or_a_stroke_joins_what_it_is_drawn_on() {
    let font =
        "/BaseFont/Helvetica/FirstChar 1/Widths[500 0]/Encoding<</Differences[1/acute/negationslash]>>";
    assert_eq!(body(font, r"[(Juh\001) 500 (asz \002= \001s)] TJ", ""), "Juhász ≠ ´s");
}

#[test]
fn the_fonts_of_tex_give_their_symbols_and_bitmaps() {
    let font = "/Encoding<</Differences[1/summationdisplay/parenleftBig 28/a28 36/a36 110/a110]>>";
    assert_eq!(body(font, r"(\001\002$\034n) Tj", ""), "∑($fin");
}

#[test]
fn a_raised_term_shows_where_it_ends_and_a_leader_is_short() {
    let raised = |text: &str| format!("/F 7 Tf 4 Ts ({text}) Tj /F 10 Tf 0 Ts");
    assert_eq!(body(HELVETICA, &format!("(e) Tj {} (x) Tj", raised("n+1")), ""), "e^{n+1}x");
    assert_eq!(body(HELVETICA, &format!("{} (80 boats) Tj", raised("2")), ""), "2 80 boats");
    assert_eq!(
        body(HELVETICA, "(Fees . . . . . . . . . 1.5 and so on...) Tj", ""),
        "Fees … 1.5 and so on..."
    );
}

#[test]
fn text_that_is_covered_blended_clipped_or_switched_off_stays_out() {
    let (text, patch) = ("(secret) Tj", "40 690 90 30 re f");
    for hidden in [
        format!("{text} {patch}"),
        format!("{text} 1 g {patch}"),
        format!("0 0 1 rg {patch} {text}"),
        format!("/Clear gs {text}"),
        format!("0 0 9 9 re W n {text}"),
        format!("/F 0.3 Tf {text}"),
        format!("/OC /Off BDC {text} EMC"),
    ] {
        assert_eq!(body(HELVETICA, &format!("q {hidden} Q 0 -99 Td (shown) Tj"), ""), "shown", "{hidden}");
    }
    for shown in [
        format!("q 1 1 0 rg {patch} Q {text}"),
        format!("{patch} q 1 g 30 680 m 200 690 l 200 730 l 30 730 l f Q {text}"),
        format!("{text} /Marker gs 1 1 0 rg {patch}"),
        format!("{text} 40 690 90 30 re 42 692 86 26 re f*"),
        format!("{text} 0 0 m 600 0 l 0 600 l W n {patch}"),
        format!("{text} /OC /Off BDC {patch} EMC"),
        format!("3 Tr {text} 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI"),
    ] {
        assert_eq!(body(HELVETICA, &shown, ""), "secret", "{shown}");
    }
}

#[test]
fn a_line_through_words_strikes_them_and_a_longer_one_does_not() {
    assert_eq!(body(HELVETICA, "(80 70) Tj 50 703 m 61 703 l S", ""), "~~80~~ 70");
    assert_eq!(body(HELVETICA, "(80 70) Tj 20 703 m 200 703 l S 50 699 11 0.5 re f", ""), "80 70");
}

#[test]
fn code_keeps_its_indentation() {
    let lines = "(if a:) Tj 24 -12 Td (b) Tj 0 -12 Td (c) Tj -24 -12 Td (d) Tj";
    assert_eq!(body("/BaseFont/Courier", lines, ""), "if a:\n    b\n    c\nd");
    assert_eq!(body(HELVETICA, lines, ""), "if a:\nb\nc\nd");
}

#[test]
fn spaced_capitals_are_one_word() {
    assert_eq!(body(HELVETICA, "(An ) Tj [(I) -300 (O) -300 (U) -300 ( now)] TJ", ""), "An IOU now");
}

#[test]
fn a_cell_of_three_lines_stays_with_the_values_beside_its_middle() {
    let head = [(50, 700, "Item"), (150, 700, "Out"), (300, 700, "In")];
    let row = [(50, 680, "One"), (50, 668, "long"), (50, 656, "rope"), (150, 668, "8"), (300, 668, "4")];
    assert!(placed(&[&head[..], &row].concat()).ends_with("--- |\n| One long rope | 8 | 4 |"));
}
