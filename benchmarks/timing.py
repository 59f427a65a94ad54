"""Time a page's response from inside the browser, so that the driver's own delay is left out."""

import statistics

# From each key press to the first change under `selector`, once any new image is decoded.
WATCH = """([selector, attribute]) => {
    const root = document.querySelector(selector);
    window.watcher?.disconnect();
    window.pressed ??= () => window.since = performance.now();
    addEventListener('keydown', pressed, true);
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


def summary(times):
    return statistics.median(times), statistics.quantiles(times, n=10)[-1]
