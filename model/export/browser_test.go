package export_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"flamebook/testdata/kit"
)

// A visit is a page, what a reader does there, and what the script must say of it.
type visit struct {
	name   string
	page   []byte
	script string
	want   []string
}

var widths = []int{1280, 390}

// harness opens each page in a frame of each width, and posts what the scripts said.
const harness = `<!doctype html><meta charset="utf-8"><body><script type="module">
let page, looks;
const $ = (selector) => page.document.querySelector(selector), all = (selector) => [...page.document.querySelectorAll(selector)];
const text = (selector) => $(selector).textContent, say = (...parts) => looks.push(parts.join("|"));
const told = () => [text("#name"), ...all("#figures span").map((part) => part.textContent)].join("|");
const box = (name) => all("#graph div").find((box) => box.textContent && name.startsWith(box.textContent));
const point = (target, pointerType) => { target.dispatchEvent(new PointerEvent("pointerdown", {bubbles: true, pointerType})); target.click(); };
const press = (key, shiftKey) => page.document.body.dispatchEvent(new KeyboardEvent("keydown", {key, shiftKey, bubbles: true}));
const type = (field, value) => { $(field).value = value; for (const event of ["input", "change"]) $(field).dispatchEvent(new Event(event)); };
const overflows = () => all("header :is(button, input, span), #headline, footer *, td, dd").some((part) => part.getBoundingClientRect().right > page.innerWidth);
const once = (target, event) => new Promise((resolve) => target.addEventListener(event, resolve, {once: true}));
const back = () => { page.history.back(); return once(page, "popstate"); };
const ready = async () => {
  for (let tries = 0; !$("body.ready"); tries++) {
    if (tries > 3000) throw new Error("the page did not open");
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
};
const reload = async () => { const frame = page.frameElement; page.location.reload(); await once(frame, "load"); await ready(); };
const results = [];
for (const [index, script] of [SCRIPTS].entries()) {
  for (const width of WIDTHS) {
    const frame = Object.assign(document.createElement("iframe"), {width, height: 700, src: "/page/" + index});
    document.body.replaceChildren(frame);
    await once(frame, "load");
    results.push(looks = []);
    page = frame.contentWindow;
    page.onerror = (message) => say("error", message);
    await ready().then(script).catch((error) => say("error", error));
  }
}
await fetch("/results", {method: "POST", body: JSON.stringify(results)});
</script>`

// quietFirefox keeps Firefox from looking up any host.
const quietFirefox = `user_pref("network.dns.disabled", true);
user_pref("network.trr.mode", 5);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
`

// inBrowsers makes the visits in Chromium and Firefox, at a desktop's width and a phone's.
func inBrowsers(t *testing.T, visits ...visit) {
	for _, browser := range []string{"chromium", "firefox-esr"} {
		t.Run(browser, func(t *testing.T) {
			results := browse(t, browser, visits)
			for i, v := range visits {
				for w, width := range widths {
					kit.Equal(t, fmt.Sprintf("%s at %d", v.name, width), results[i*len(widths)+w], v.want)
				}
			}
		})
	}
}

func browse(t *testing.T, browser string, visits []visit) (results [][]string) {
	program, routes, posted := kit.Program(t, browser), http.NewServeMux(), make(chan []byte, 1)
	var scripts []string
	for i, v := range visits {
		scripts = append(scripts, "async () => {"+strings.ReplaceAll(v.script, "</", `<\/`)+"}")
		routes.HandleFunc(fmt.Sprint("/page/", i), func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(v.page) })
	}
	filled := strings.NewReplacer("SCRIPTS", strings.Join(scripts, ",\n"), "WIDTHS", strings.ReplaceAll(fmt.Sprint(widths), " ", ","))
	routes.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = filled.WriteString(w, harness) })
	routes.HandleFunc("POST /results", func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // what is cut short does not parse
		posted <- body
	})
	server := httptest.NewServer(routes)
	defer server.Close()

	// A browser's helpers write to its profile for a moment after it ends, which t.TempDir would take for a failure.
	profile, err := os.MkdirTemp("", "browser")
	kit.Must(t, err)
	defer os.RemoveAll(profile)
	kit.WriteFile(t, profile, "user.js", []byte(quietFirefox))
	arguments := []string{"--headless", "--no-remote", "--profile", profile}
	if browser == "chromium" {
		arguments = []string{
			"--headless", "--no-sandbox", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
			"--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--user-data-dir=" + profile,
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, program, append(arguments, server.URL)...)
	command.Env = append(os.Environ(), "HOME="+profile, "TMPDIR="+profile)
	command.Cancel, command.WaitDelay = func() error { return command.Process.Signal(os.Interrupt) }, 10*time.Second
	kit.Must(t, command.Start())
	defer func() {
		cancel()
		_ = command.Wait() // it was interrupted
	}()
	select {
	case body := <-posted:
		kit.Must(t, json.Unmarshal(body, &results))
	case <-ctx.Done():
		t.Fatal("the scripts did not finish")
	}
	return results
}
