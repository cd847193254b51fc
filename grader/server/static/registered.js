// The LMS waits for this to close its dialog. It holds no secret, so any origin may read it.
(window.opener ?? window.parent).postMessage({ subject: "org.imsglobal.lti.close" }, "*");
