// Forms of four widget kits. Each page reports the values that its kit holds.

import { driver } from "../e2e/support/pages.js";
import { scripts, serveVendor, styles } from "../e2e/support/vendor.js";

const react = (
  kit,
  code,
) => `<div id="app"></div>${scripts("react/umd/react.production.min.js", "react-dom/umd/react-dom.production.min.js", ...kit)}
  <script>const h = React.createElement; ${code}; ReactDOM.createRoot(app).render(h(App))</script>`;

export const MUI = react(
  ["@mui/material/umd/material-ui.production.min.js"],
  `const M = MaterialUI; function App() {
    const [form, setForm] = React.useState({ size: "" }), set = (change) => setForm({ ...form, ...change }), [asks, ask] = React.useState(false);
    return [
      h(M.TextField, { label: "Name", onChange: ({ target }) => set({ name: target.value }) }),
      h(M.TextField, { label: "Size", select: true, value: form.size, sx: { width: 120 }, onChange: ({ target }) => set({ size: target.value }) }, ["S", "L"].map((value) => h(M.MenuItem, { value }, value))),
      h(M.Autocomplete, { options: ["Lima", "Oslo"], onChange: (_, town) => set({ town }), renderInput: (props) => h(M.TextField, { ...props, label: "Town" }) }),
      h(M.FormControlLabel, { label: "Gift", control: h(M.Switch, { onChange: (_, gift) => set({ gift }) }) }),
      h(M.Button, { onClick: () => ask(true) }, "Order"),
      h(M.Dialog, { open: asks }, h(M.DialogTitle, null, "Place it?"), h(M.Button, { onClick: () => (ask(false), report(Object.values(form))) }, "Yes")),
    ] }`,
);

export const ANT = react(
  ["dayjs/dayjs.min.js", "antd/dist/antd.min.js"],
  `const { Form, Select, DatePicker, Checkbox, Button, message } = antd;
    const options = (...all) => all.map((value) => ({ value, label: value }));
    const App = () => h(Form, { onFinish: ({ town, tags, day, gift }) => (report([town, tags, day.format("D.M."), gift]), message.success("Stored", 1)) },
      h(Form.Item, { label: "Town", name: "town" }, h(Select, { showSearch: true, options: options("Lima", "Oslo") })),
      h(Form.Item, { label: "Tags", name: "tags" }, h(Select, { mode: "multiple", options: options("Red", "Blue") })),
      h(Form.Item, { label: "Day", name: "day" }, h(DatePicker)),
      h(Form.Item, { name: "gift", valuePropName: "checked" }, h(Checkbox, null, "Gift")), h(Button, { htmlType: "submit" }, "Send"))`,
);

export const BOOTSTRAP = `${styles("bootstrap/dist/css/bootstrap.min.css")}${styles("select2/dist/css/select2.min.css")}
    <div class="form-floating"><input class="form-control" id="mail" placeholder="a@b.example"><label for="mail">Mail</label></div>
    <label for="land">Country</label> <select id="land" style="width: 200px"><option>Chile<option>Norway<option>Peru</select>
    <div class="dropdown"><button class="btn" data-bs-toggle="dropdown">More</button><div class="dropdown-menu"><a class="dropdown-item" href="#" data-bs-toggle="modal" data-bs-target="#ask">Archive</a></div></div>
    <div class="modal fade" id="ask" tabindex="-1"><div class="modal-dialog"><div class="modal-content"><h5>Archive it?</h5><button data-bs-dismiss="modal" onclick="report([mail.value, land.value])">Yes</button></div></div></div>
    ${scripts("bootstrap/dist/js/bootstrap.bundle.min.js", "jquery/dist/jquery.min.js", "select2/dist/js/select2.min.js")}<script>jQuery("#land").select2()</script>`;

export const SHOELACE = `${styles("@shoelace-style/shoelace/cdn/themes/light.css")}<script type="module" src="/vendor/@shoelace-style/shoelace/cdn/shoelace.js"></script>
    <sl-input id="who" label="Name"></sl-input><sl-select id="fit" label="Size"><sl-option value="s">Small</sl-option><sl-option value="l">Large</sl-option></sl-select>
    <sl-switch id="gift">Gift</sl-switch><sl-button onclick="ask.show()">Order</sl-button>
    <sl-dialog id="ask" label="Place it?"><sl-button onclick="report([who.value, fit.value, gift.checked]); ask.hide()">Yes</sl-button></sl-dialog>`;

export async function start(rig) {
  serveVendor(rig.web);
  const { serve } = driver(rig);
  const result = (hands) => async () => (await hands.look(/./), /Result: ([^"\n]*)/.exec(hands.view)?.[1]);
  const clickAll = async (hands, ...targets) => {
    for (const target of targets) await hands.click(target);
  };
  return {
    async "order with MUI"(hands) {
      await hands.open(serve(MUI));
      await hands.type("Name", "Ada");
      await clickAll(hands, /^combobox "Size/, "L");
      await hands.type("Town", "Os");
      await clickAll(hands, "Oslo", "Gift", "Order", "Yes");
      return [result(hands), "L,Ada,Oslo,true"];
    },
    async "fill a form of Ant Design"(hands) {
      await hands.open(serve(ANT));
      await hands.type(/^combobox "Town/, "Os");
      await clickAll(hands, { last: "Oslo" }, /^combobox "Tags/, { last: "Red" }, { last: "Blue" });
      await hands.press("Escape");
      await hands.type(/^textbox "Day/, "2026-03-04", true);
      await clickAll(hands, "Gift", "Send");
      return [result(hands), "Oslo,Red,Blue,4.3.,true"];
    },
    async "archive with Bootstrap and Select2"(hands) {
      await hands.open(serve(BOOTSTRAP));
      await hands.type("Mail", "ada");
      await hands.click({ last: /^(combobox|textbox).*"Chile"/ });
      await hands.type(/^searchbox/, "Pe");
      await clickAll(hands, { last: "Peru" }, "More", "Archive", "Yes");
      return [result(hands), "ada,Peru"];
    },
    async "order with Shoelace"(hands) {
      await hands.open(serve(SHOELACE));
      await hands.type("Name", "Ada");
      await clickAll(hands, "Size", "Large", { last: /^(switch|generic) "Gift"/ }, "Order", "Yes");
      return [result(hands), "Ada,l,true"];
    },
  };
}
