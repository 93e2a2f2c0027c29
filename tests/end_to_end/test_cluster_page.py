"""Any pod's page shows the whole cluster."""

from selenium.webdriver.common.by import By

from cluster_web import TOKEN, frozen, get, import_wandering_logs, settings_with, wait_until_whole
from history import totals_of_events
from kubernetes_pods import Pods
from kubernetes_server import needs_kubernetes
from page import close_page, open_page

pytestmark = needs_kubernetes


def sign_in(browser, pod):
    page = open_page(browser, pod.daemon, pod.web)
    page.find("#token").send_keys(f"{TOKEN}\n")
    return page


def test_the_page_shows_other_pods_and_says_which_are_silent(browser, control_plane, man, request):
    cameras = {name: man.looped() for name in ("door", "yard", "hall")}
    with Pods(control_plane, settings_with(cameras, shots={"folder": "shots"}), count=3) as pods:
        owners = wait_until_whole(pods, *pods)
        logs = import_wandering_logs(pods)
        far, near = (next(name for name in owners if owners[name] is pods[n]) for n in (2, 1))
        page = sign_in(browser, pods[0])

        def show_faces_of(some_logs):
            totals = totals_of_events(event for log in some_logs for event in log.events)
            page.find("#counts-tab").click()
            page.set_fields("#counts-form", **{"from": "2024-10-25", "to": "2024-10-31"})
            faces = sum(count for (_, kind, *_), count in totals.items() if kind == "faces")
            page.wait_for_text("[data-key=faces] .totals", f"{faces} in all")

        page.wait_for_live_picture(f"[data-camera={far}]")
        page.wait_for_text(f"[data-camera={far}] .chips", "shop-2")
        for name in cameras:
            page.wait_for_text("#feed", name)
        page.find("#feed img")
        show_faces_of(logs)
        pods.wait_until(
            lambda: get(pods[0], f"history/tracks?camera={far}").json()["tracks"][0]["shot"]
        )
        page.find("#gallery-tab").click()
        page.set_fields("#gallery-form", camera=far)
        page.find("#tracks img")

        # Without the API server, a silent pod stays a member.
        control_plane.stop()
        request.addfinalizer(control_plane.start)
        with frozen(pods[2]):
            page.find("#refresh").click()
            page.wait_for_text("#gallery-missing", "shop-2")
            show_faces_of(logs[:2])
            page.wait_for_text("#counts-missing", "shop-2")
            page.find("#live-tab").click()
            page.wait_for_text("#alerts", "No answer from shop-2")
            page.wait_for_text("#feed-missing", "shop-2")
            page.wait_for_text(f"[data-camera={far}]", "Its pod does not answer")
            page.wait_for_live_picture(f"[data-camera={near}]")
        page.wait_for_live_picture(f"[data-camera={far}]")
        page.until(lambda: not browser.find_element(By.ID, "feed-missing").text)
        close_page(browser)


def test_of_thousands_of_cameras_the_page_shows_some_and_finds_any(browser, control_plane, man):
    settings = settings_with({f"shop{number:04}": man.looped() for number in range(3000)})
    settings["cluster"] = {"kubernetes": {"capacity": 1}}
    with Pods(control_plane, settings, count=2) as pods:
        page = sign_in(browser, pods[0])
        page.wait_for_text("#alerts", "Cameras that no pod runs: 2998")
        page.wait_for_text("#online", "2/3000")

        def tiles():
            return len(browser.find_elements(By.CSS_SELECTOR, "#grid .tile"))

        assert tiles() == 240
        page.find("#more-tiles").click()
        page.until(lambda: tiles() == 480)
        page.find("#search").send_keys("shop-1")
        page.until(lambda: tiles() == 1)
        page.wait_for_live_picture("#grid .tile")
        idle = next(name for name in reversed(settings["cameras"]) if name not in pods.owners())
        page.find("#search").clear()
        page.find("#search").send_keys(idle)
        page.wait_for_text(f"[data-camera={idle}]", "No pod runs it")
        get(pods[1], f"cameras/{idle}/frame.jpg", 503)
        page.find("#counts-tab").click()
        page.wait_for_text("[data-key=faces] .subtitle", "shop0000")
        close_page(browser)
