//! Answers that are late or lost.

use serde_json::Value;

use super::Browser;

impl Browser {
    /// The next write whose path matches this regular expression is done, but its answer is lost.
    pub fn lose_the_answer_to(&self, path: &str) {
        let script = "const send = fetch;
            let isLost = false;
            window.fetch = async (request, options) => {
                const answer = await send(request, options);
                const matches = new RegExp(input).test(new URL(answer.url).pathname);
                if (isLost || !matches || (request.method ?? 'GET') === 'GET') return answer;
                isLost = true;
                throw new TypeError('Failed to fetch');
            };";
        self.evaluate(script, &path.into());
    }

    /// Requests whose method and path match this regular expression wait for `release_requests`.
    pub fn hold_requests(&self, pattern: &str) {
        let script = "const send = fetch, released = new Promise(go => window.release = go);
            window.fetch = async (request, options) => {
                if (new RegExp(input).test(`${request.method} ${new URL(request.url).pathname}`)) {
                    document.body.dataset.held = '';
                    await released;
                }
                return send(request, options);
            };";
        self.evaluate(script, &pattern.into());
    }

    /// How many requests with `part` in their address this page has had answered.
    pub fn requests_to(&self, part: &str) -> u64 {
        let script = "return performance.getEntriesByType('resource')
            .filter(({ name }) => name.includes(input)).length";
        self.evaluate(script, &part.into()).as_u64().unwrap()
    }

    pub fn wait_for_a_held_request(&self) {
        self.text_at("//body[@data-held]");
    }

    pub fn release_requests(&self) {
        self.evaluate("release()", &Value::Null);
    }
}
