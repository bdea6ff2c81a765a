import { init, run } from "dstlua";

await init();
document.body.textContent = JSON.stringify(run("return { locale, 6 * 7 }", { locale: "zh" }));
