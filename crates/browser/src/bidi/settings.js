// Added to the settings that Firefox gives itself when it is driven, which come too late for what it does as it starts.

// Nothing reaches the network but the pages.
user_pref("app.normandy.enabled", false);
user_pref("app.shield.optoutstudies.enabled", false);
user_pref("app.update.disabledForTesting", true);
user_pref("browser.chrome.site_icons", false);
user_pref("browser.newtabpage.enabled", false);
user_pref("browser.newtab.preload", false);
user_pref("browser.region.network.url", "");
user_pref("browser.region.update.enabled", false);
user_pref("browser.safebrowsing.blockedURIs.enabled", false);
user_pref("browser.safebrowsing.downloads.enabled", false);
user_pref("browser.safebrowsing.malware.enabled", false);
user_pref("browser.safebrowsing.phishing.enabled", false);
user_pref("browser.safebrowsing.provider.mozilla.updateURL", "");
user_pref("browser.safebrowsing.update.enabled", false);
user_pref("browser.startup.homepage_override.mstone", "ignore");
user_pref("browser.startup.page", 0);
user_pref("datareporting.healthreport.uploadEnabled", false);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("datareporting.usage.uploadEnabled", false);
user_pref("dom.push.connection.enabled", false);
user_pref("doh-rollout.disable-heuristics", true);
user_pref("extensions.blocklist.enabled", false);
user_pref("extensions.getAddons.cache.enabled", false);
user_pref("extensions.systemAddon.update.enabled", false);
user_pref("extensions.update.enabled", false);
user_pref("media.gmp-manager.updateEnabled", false);
user_pref("media.gmp-manager.url", "data:,");
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("network.dns.disablePrefetch", true);
user_pref("network.http.speculative-parallel-limit", 0);
user_pref("network.trr.mode", 5);
user_pref("security.OCSP.enabled", 0);
user_pref("services.settings.server", "data:,#remote-settings-dummy/v1");
user_pref("telemetry.fog.test.localhost_port", -1);
user_pref("toolkit.telemetry.server", "");

// An address is opened as it was given, and a page is not repaired, upgraded or kept for going back to.
user_pref("browser.fixup.alternate.enabled", false);
user_pref("browser.fixup.fallback-to-https", false);
user_pref("browser.sessionhistory.max_total_viewers", 0);
user_pref("dom.security.https_first", false);
user_pref("keyword.enabled", false);
user_pref("devtools.jsonview.enabled", false);
// Driving Firefox would otherwise let a file: page read any other file.
user_pref("security.fileuri.strict_origin_policy", true);

// Nothing prompts, and nothing opens by itself.
user_pref("browser.aboutwelcome.enabled", false);
user_pref("browser.download.alwaysOpenPanel", false);
user_pref("browser.download.viewableInternally.enabledTypes", "");
user_pref("browser.link.open_newwindow.restriction", 0);
user_pref("browser.preonboarding.enabled", false);
user_pref("dom.confirm_repost.testing.always_accept", true);
user_pref("network.protocol-handler.external-default", false);
user_pref("network.protocol-handler.external.mailto", false);
user_pref("pdfjs.disabled", true);

// Pages run at full speed whether or not they are in front.
user_pref("dom.min_background_timeout_value", 0);
user_pref("dom.min_background_timeout_value_without_budget_throttling", 0);
user_pref("dom.timeout.enable_budget_timer_throttling", false);
user_pref("privacy.reduceTimerPrecision", false);

// Input reaches a frame from another site.
user_pref("remote.events.async.mouse.enabled", true);
user_pref("remote.events.async.wheel.enabled", true);
// A script or a key that leads to another document must not be run again there.
user_pref("remote.retry-on-abort", false);
