//! Which elements are controls, and what each is called.

use ext_core::page::outline::Scope;
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::frame::show;

async fn names(html: &str) -> Vec<String> {
    let controls = show(html).await.controls(Scope::Page).await;
    controls.iter().map(|control| format!("{} {}", control.role, control.name)).collect()
}

#[test]
async fn names_the_controls_in_view() {
    let html = r#"<label>Key <input type="password" value="hunter2"></label><i id="n" hidden>Send</i>
        <button aria-labelledby="n">x</button><button style="display:block;margin-top:9000px">Far</button>"#;
    let page = show(html).await;
    let controls = async |scope| -> Vec<String> {
        let controls = page.controls(scope).await;
        controls
            .iter()
            .map(|control| format!("{} {} {:?}", control.role, control.name, control.value))
            .collect()
    };
    assert_eq!(controls(Scope::Viewport).await, ["textbox Key None", "button Send None"]);
    assert_eq!(controls(Scope::Page).await[2..], ["button Far None"]);
}

#[test]
async fn a_name_keeps_generated_text() {
    let html = "<style>button::before { content: 'Add ' } button::after { content: ' now' }</style><button>berth</button>";
    assert_eq!(names(html).await, ["button Add berth now"]);
}

#[test]
async fn a_link_is_named_by_its_picture() {
    assert_eq!(names("<a href=/><img alt=Harbour width=40 height=40></a>").await, ["link Harbour"]);
}

#[test]
async fn a_label_names_its_field_within_a_shadow_tree() {
    let html = "<label for=a>Outside</label><div><template shadowrootmode=open><label for=a>Inside</label><input id=a></template></div>";
    assert_eq!(names(html).await, ["textbox Inside"]);
}

#[test]
async fn hidden_and_inert_controls_have_no_id() {
    let html = "<button hidden>A</button><div inert><button>B</button></div><button style=visibility:hidden>C</button><button>D</button>";
    assert_eq!(names(html).await, ["button D"]);
}

#[test]
async fn a_modal_dialog_leaves_only_its_own_controls() {
    assert_eq!(
        names(
            "<button>Behind</button><dialog id=d><button>Yes</button></dialog><script>d.showModal()</script>"
        )
        .await,
        ["button Yes"]
    );
}

#[test]
async fn states_and_values_are_the_live_ones() {
    let page =
        show("<input id=a type=checkbox aria-label=Power><input id=b value=old aria-label=Boat>").await;
    page.eval("a.click(), b.value = 'Tern'").await;
    let controls = page.controls(Scope::Page).await;
    assert_eq!((&*controls[0].states[0], controls[1].value.as_deref()), ("checked", Some("Tern")));
}

#[test]
async fn a_shade_over_an_application_that_does_not_scroll_leaves_only_what_lies_on_it() {
    let page = |shade: &str| {
        format!(
            "<button>Behind</button><div style='position:absolute;inset:0;{shade}'></div>
            <p style='position:absolute;top:60px'><button>Yes</button>"
        )
    };
    assert_eq!(names(&page("background:#0003")).await, ["button Yes"]);
    for backdrop in ["background:#eee;z-index:-1", "position:fixed;z-index:-1"] {
        assert_eq!(names(&page(backdrop)).await, ["button Behind", "button Yes"]);
    }
}

#[test]
async fn what_is_stacked_on_a_layer_is_listed_wherever_its_middle_lies() {
    let names_on = async |layer: &str, content: &str| {
        let sheet = format!("<div style='margin:0 60px;{content}'><button>Go</button></div>");
        names(&format!("<div style='position:fixed;inset:0;{layer}'></div>{sheet}")).await
    };
    for content in [
        "position:relative;z-index:1;height:9000px",
        "position:absolute;top:9000px",
        "transform:translateZ(0)",
        "isolation:isolate;height:9000px",
    ] {
        assert_eq!(names_on("", content).await, ["button Go"], "{content}");
        assert!(names_on("z-index:2", content).await.is_empty(), "{content}");
    }
}

#[test]
async fn a_field_does_not_borrow_the_words_of_a_scripted_link() {
    let html = "<p><a style=cursor:pointer>Pick a file</a></p><textarea></textarea>";
    assert_eq!(names(html).await, ["clickable Pick a file", "textbox "]);
}

#[test]
async fn options_can_be_told_apart_and_say_where_they_are_cut() {
    let long = "x".repeat(90);
    let html = format!("<select><option>A<option>{long}</select><select><option>A | B<option>C</select>");
    let controls = show(&html).await.controls(Scope::Page).await;
    assert!(controls[0].detail("options").is_some_and(|all| all.starts_with("A | x") && all.ends_with("x…")));
    assert_eq!(controls[1].detail("options"), Some("A | B\nC"));
}

#[test]
async fn an_editor_is_not_named_after_a_line_number() {
    let html =
        "<div style=display:flex><div><p>1<p>2</div><div contenteditable role=textbox><p>a<p>b</div></div>";
    assert_eq!(names(html).await, ["textbox "]);
}

#[test]
async fn a_guess_comes_from_the_icon_itself_and_for_a_pane_not_from_its_content() {
    let button = "<button class=tree-icon><i class='fa fa-trash'></i></button>";
    let html =
        format!("<div id=files style='height:50px;overflow:auto'>{button}<p style=height:200px>Text</div>");
    let controls = show(&html).await.controls(Scope::Page).await;
    let guesses: Vec<_> = controls.iter().map(|control| control.detail("guess")).collect();
    assert_eq!(guesses, [Some("files"), Some("trash")]);
}

#[test]
async fn a_cursor_that_forbids_and_a_class_that_chooses_are_states() {
    let page = show("<button style=cursor:not-allowed>Six</button><button class=active>Seven</button>").await;
    let states: Vec<_> = page.controls(Scope::Page).await.into_iter().map(|control| control.states).collect();
    assert_eq!(states, [["disabled"], ["current"]]);
}
