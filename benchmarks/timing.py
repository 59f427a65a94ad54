"""Time a page's response from inside the browser, so that the driver's own delay is left out."""

import statistics

# From each key press to the first change under `selector`, once any new image is decoded.
WATCH = """([selector, attribute]) => {
    const root = document.querySelector(selector);
    window.watcher?.disconnect();
    window.pressed ??= ({type, key}) => {  // a tick box acts when Space is let go
        if (type == (key == ' ' ? 'keyup' : 'keydown')) window.since = performance.now();
    };
    for (const type of ['keydown', 'keyup']) addEventListener(type, pressed, true);
    window.times = [];
    window.done = () => {
        if (window.since) times.push(performance.now() - since);
        window.since = null;
    };
    window.watcher = new MutationObserver(changes => {
        if (attribute != 'img') return done();
        const added = changes.flatMap(c => [c.target, ...c.addedNodes]);
        if (added.some(n => n.tagName == 'IMG' || n.querySelector?.('img')))
            root.querySelector('img')?.decode().then(done, () => {});
    });
    if (attribute == 'canvas') {
        const draw = CanvasRenderingContext2D.prototype.drawImage;
        CanvasRenderingContext2D.prototype.drawImage = function (...a) {
            draw.apply(this, a);
            done();
        };
    } else if (attribute == 'data-frame') watcher.observe(root, {attributeFilter: [attribute]});
    else watcher.observe(root,
        {subtree: true, childList: true, characterData: true, attributeFilter: ['src']});
}"""

# Sixty mouse moves a second, each to a new value, to and fro along a slider of 100 steps.
DRAG = """async (handle, [selector, seconds]) => {
    const root = document.querySelector(selector);
    const track = handle.closest('.noUi-base').getBoundingClientRect();
    const start = handle.getBoundingClientRect();
    const mouse = (type, steps) => handle.dispatchEvent(new MouseEvent(type, {
        bubbles: true, buttons: type == 'mouseup' ? 0 : 1, clientY: start.y + start.height / 2,
        clientX: start.x + start.width / 2 + steps * track.width / 100}));
    const [before, began] = [Number(root.dataset.frame), performance.now()];
    mouse('mousedown', 0);
    for (let k = 1; k <= 60 * seconds; k++) {
        await new Promise(resume => setTimeout(resume, began + k * 1000 / 60 - performance.now()));
        mouse('mousemove', 60 - Math.abs(k % 120 - 60));
    }
    mouse('mouseup', 0);
    return (root.dataset.frame - before) * 1000 / (performance.now() - began);
}"""

FLOOR = """
import ipywidgets as w
slider, label = w.FloatSlider(0.3, min=0, max=1, step=0.01, description="Noise"), w.Label("0")
slider.observe(lambda change: setattr(label, "value", str(change.new)), "value")
w.VBox([slider, label.add_class("watched")])
"""


def key_times(page, control, selector, attribute, keys, pause=60, warm_up=3):
    """Milliseconds from each key to its frame. The first few, which warm up, are dropped."""
    control.focus()
    page.evaluate(WATCH, [selector, attribute])
    for k, key in enumerate(keys):
        page.keyboard.press(key)
        page.wait_for_timeout(pause)  # asking sooner would compete for the cores
        page.wait_for_function(f"times.length > {k}", polling=50)
        page.wait_for_timeout(pause / 2)
    return page.evaluate("times")[warm_up:]


def frames_a_second(page, handle, selector, seconds=4):
    handle.scroll_into_view_if_needed()
    return handle.evaluate(DRAG, [selector, seconds])


def summary(times):
    return statistics.median(times), statistics.quantiles(times, n=10)[-1]
