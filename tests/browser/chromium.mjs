// Headless Chromium with one tab, driven over its debugging pipe.

import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';

const SKIPPED = 77;

const FLAGS = [
	'--headless', '--remote-debugging-pipe', '--disable-gpu', '--disable-quic', '--no-first-run',
	'--disable-background-networking', '--disable-component-update', '--disable-sync',
	'--disable-extensions', '--disable-dev-shm-usage', '--password-store=basic',
	'--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
	...process.getuid() === 0 ? ['--no-sandbox'] : [],
];

/** Emits each event of the protocol under its name. */
export class Chromium extends EventEmitter {
	constructor() {
		super();
		this.calls = new Map();
		this.count = 0;
		this.log = '';
		this.child = spawn('chromium', [...FLAGS, `--user-data-dir=${mkdtempSync(`${tmpdir()}/c`)}`],
			{ stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'] });
		this.child.stderr.on('data', text => (this.log += text));
		this.child.stdio[3].on('error', () => {});
		this.ended = once(this.child, 'close').then(() => this.abandon());

		let rest = '';

		this.child.stdio[4].on('error', () => {}).setEncoding('utf8').on('data', text => {
			const messages = (rest + text).split('\0');

			rest = messages.pop();
			messages.forEach(message => this.receive(JSON.parse(message)));
		});
	}

	receive({ id, method, params, result, error }) {
		const call = this.calls.get(id);

		this.calls.delete(id);
		if (!call)
			this.emit(method, params);
		else if (error)
			call.reject(new Error(error.message));
		else
			call.resolve(result);
	}

	abandon() {
		if (!this.session && /No usable sandbox|Failed to move to new namespace/.test(this.log)) {
			console.log('Chromium has no sandbox for this user; install chromium-sandbox');
			process.exit(SKIPPED);
		}
		for (const call of this.calls.values())
			call.reject(new Error(`Chromium has ended:\n${this.log}`));
	}

	send(method, params = {}, sessionId = this.session) {
		const id = ++this.count;

		this.child.stdio[3].write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
		return new Promise((resolve, reject) => this.calls.set(id, { resolve, reject }));
	}

	async openTab() {
		const { targetId } = await this.send('Target.createTarget', { url: 'about:blank' });

		this.session = (await this.send('Target.attachToTarget', { targetId, flatten: true })).sessionId;
		for (const domain of ['Page', 'Runtime', 'Network', 'Log'])
			await this.send(`${domain}.enable`);
		await this.send('Emulation.setFocusEmulationEnabled', { enabled: true });
	}

	/** Runs a function in the page. It sees its arguments, and nothing else of ours. */
	async run(fn, ...args) {
		const { result, exceptionDetails } = await this.send('Runtime.evaluate', {
			expression: `(${fn})(...${JSON.stringify(args)})`, awaitPromise: true, returnByValue: true,
		});

		if (exceptionDetails)
			throw new Error(exceptionDetails.exception.description);
		return result.value;
	}

	/** Loads a new document, even if only the fragment differs. */
	async load(url) {
		for (const each of ['about:blank', url])
			await Promise.all([once(this, 'Page.loadEventFired'), this.send('Page.navigate', { url: each })]);
	}

	async reload() {
		await Promise.all([once(this, 'Page.loadEventFired'), this.send('Page.reload')]);
	}

	/** Each is a character, "Tab" or "Enter". */
	async press(...keys) {
		for (const key of keys) {
			const [windowsVirtualKeyCode, text] = { Tab: [9], Enter: [13, '\r'] }[key] ?? [0, key];

			await this.send('Input.dispatchKeyEvent', { type: 'keyDown', key, text, windowsVirtualKeyCode });
			await this.send('Input.dispatchKeyEvent', { type: 'keyUp', key, windowsVirtualKeyCode });
		}
	}

	async emulate({ width = 1280, height = 800, scheme = 'light' }) {
		await this.send('Emulation.setDeviceMetricsOverride',
			{ width, height, deviceScaleFactor: 1, mobile: false });
		await this.send('Emulation.setEmulatedMedia',
			{ features: [{ name: 'prefers-color-scheme', value: scheme }] });
	}

	/** It ends by itself when its pipe closes. */
	async close() {
		this.child.stdio[3].end();
		await this.ended;
	}
}
