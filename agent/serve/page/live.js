// Decides when answers have grown old.

import { expire } from './api.js';
import { follow } from './stream.js';

/** A burst of entries costs one round of questions in this time. */
const BURST_MS = 500;

/** A watcher that dies adds no entry, so its state has to be asked for. */
const STATUS_MS = 5000;

/** @type {AbortController | null} */
let stream = null;
let open = false, timer = 0, draw = () => {};

export function isLive() {
	return open;
}

/** Verifying reads the whole store, so it is repeated only on request. */
function refresh() {
	timer = 0;
	expire(name => name !== 'verify');
	draw();
}

function askStatus() {
	if (!document.hidden) {
		expire(name => name === 'status');
		draw();
	}
}

export function stopFollowing() {
	stream?.abort();
	stream = null;
	open = false;
}

/**
 * A browser has few connections to a host, so a hidden tab holds none.
 * @param {number} after the last entry that is known
 */
export function keepFollowing(after) {
	if (stream || document.hidden)
		return;
	stream = new AbortController();
	follow(after, stream.signal, what => {
		open = what !== 'lost';
		if (what === 'open')
			draw();
		else if (!timer)
			timer = setTimeout(refresh, BURST_MS);
	});
}

/** @param {() => void} redraw */
export function keepFresh(redraw) {
	draw = redraw;
	setInterval(askStatus, STATUS_MS);
	document.addEventListener('visibilitychange', () => document.hidden ? stopFollowing() : refresh());
}
