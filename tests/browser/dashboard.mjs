// The real server, and its page in a browser, as a person would use them.

import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { Chromium } from './chromium.mjs';

/** Only a test that fails waits this long. It then shows what the page says. */
const GIVE_UP_MS = 120000;

export const ROOT = process.env.ROOT;

/** Runs commands with the helpers of the shell tests. The arguments are "$@". */
export function shell(script, ...args) {
	return execFileSync('bash', ['-c', `. "$TOP/tests/lib.sh"; . "$TOP/tests/lineage.sh"; ${script}`,
		'-', ...args], { encoding: 'utf8' });
}

export function address(view, params = {}) {
	return `#/${view}?${new URLSearchParams(params)}`;
}

/** Runs in the page. */
function watch(condition, args, limit) {
	return new Promise((resolve, reject) => {
		const check = () => condition(...args) && resolve();

		new MutationObserver((changes, observer) => condition(...args) && resolve(observer.disconnect()))
			.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
		setTimeout(() => reject(new Error(`never true: ${condition} ${args}\n${document.body.innerText}`)),
			limit);
		check();
	});
}

export class Dashboard extends Chromium {
	constructor() {
		super();
		this.faults = [];
		this.on('Runtime.exceptionThrown', e => this.faults.push(e.exceptionDetails.exception.description));
		this.on('Page.javascriptDialogOpening', () => this.faults.push('a dialog opened'));
		// A violation of the content security policy is logged. So is a refused request, which is no fault.
		this.on('Log.entryAdded', ({ entry }) =>
			entry.level === 'error' && entry.source !== 'network' && this.faults.push(entry.text));
		this.on('Network.requestWillBeSent', ({ request: { url, method } }) => {
			if (!url.startsWith(`${this.link.origin}/`) || url.includes('token') || method !== 'GET')
				this.faults.push(`${method} ${url}`);
		});
	}

	async startServer(port = 0) {
		this.server = spawn('skilltrail', ['serve', '--port', port],
			{ stdio: ['ignore', 'pipe', 'inherit'] });
		this.served = once(this.server, 'exit');
		for await (const line of createInterface(this.server.stdout))
			return (this.link = new URL(line));
		throw new Error('the server did not start');
	}

	async stopServer() {
		this.server.kill();
		assert.deepEqual(await this.served, [0, null]);
	}

	until(condition, ...args) {
		return this.run(`(...args) => (${watch})(${condition}, args, ${GIVE_UP_MS})`, ...args);
	}

	/** Waits until the view at the present address has all its answers. */
	settled() {
		return this.until(() =>
			document.querySelector('main[aria-busy=false]')?.dataset.address === location.hash);
	}

	async go(hash) {
		await this.run(to => location.assign(to), hash);
		await this.settled();
	}

	async back() {
		await this.run(() => new Promise(resolve => {
			addEventListener('hashchange', () => resolve(), { once: true });
			history.back();
		}));
		await this.settled();
	}

	/** What each element reads as. */
	texts(selector) {
		return this.run(s => Array.from(document.querySelectorAll(s),
			e => (e.innerText ?? e.textContent).replace(/\s+/g, ' ').trim()), selector);
	}

	async has(selector, expected) {
		assert.deepEqual(await this.texts(selector), expected);
	}

	async says(pattern, selector = 'main') {
		assert.match((await this.texts(selector)).join('\n'), pattern);
	}

	comesToSay(text, selector = 'body') {
		return this.until((s, t) => document.querySelector(s)?.innerText.includes(t), selector, text);
	}

	async click(label, within = 'body') {
		await this.run((text, s) => Array.from(document.querySelectorAll(`${s} :is(a, button)`))
			.find(e => e.textContent.startsWith(text)).click(), label, within);
		await this.settled();
	}

	async type(text) {
		await this.press(...text);
		await this.settled();
	}

	focused() {
		return this.run(() => {
			const e = document.activeElement;

			return e.matches('main') ? 'main' : e.getAttribute('aria-label') ?? e.textContent;
		});
	}

	/** Each stop on the way must show that it has the focus. */
	async tabTo(label) {
		for (let stops = 0; !(await this.focused()).startsWith(label); stops++) {
			assert.ok(stops < 80, `the keyboard does not reach '${label}'`);
			await this.press('Tab');
			assert.ok(await this.run(() => document.activeElement === document.body ||
				getComputedStyle(document.activeElement).outlineStyle === 'solid'), await this.focused());
		}
	}

	async choose(label) {
		await this.tabTo(label);
		await this.press('Enter');
		await this.settled();
	}

	async copy(label) {
		await this.send('Browser.grantPermissions',
			{ permissions: ['clipboardReadWrite', 'clipboardSanitizedWrite'] });
		await this.run(() => document.getElementById('said').replaceChildren());
		await this.choose(`Copy ${label}`);
		await this.comesToSay('Copied', '#said');
		return this.run(() => navigator.clipboard.readText());
	}
}

/** Runs the steps in order on one page, as a browser is slow to start. */
export async function test(...steps) {
	const page = new Dashboard();

	process.on('exit', () => page.server?.kill());
	try {
		await page.startServer();
		await page.openTab();
		await page.emulate({});
		await page.load(page.link.href);
		await page.settled();
		for (const step of steps) {
			console.log(step.name);
			await step(page);
			assert.deepEqual(page.faults, []);
		}
		await page.stopServer();
	} catch (error) {
		console.error(page.faults.join('\n'));
		throw error;
	} finally {
		await page.close();
	}
}
