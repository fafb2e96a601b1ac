// Hears of new entries in the chain. EventSource cannot send a key, so this
// reads the stream itself.

import { request } from './api.js';

const RETRY_MS = 2000;

/**
 * @param {Response} response
 * @param {(seq: number) => void} heard
 */
async function read(response, heard) {
	const reader = response.body?.getReader(), decoder = new TextDecoder();
	let rest = '';

	for (let chunk; (chunk = await reader?.read()) && !chunk.done;) {
		const lines = (rest + decoder.decode(chunk.value, { stream: true })).split('\n');

		rest = lines.pop() ?? '';
		for (const line of lines)
			if (line.startsWith('id:'))
				heard(Number(line.slice(3)));
	}
}

/**
 * Follows the chain until the signal, and resumes after any break.
 * @param {number} after the last entry that is known
 * @param {AbortSignal} signal
 * @param {(what: 'open' | 'entry' | 'lost') => void} tell
 */
export async function follow(after, signal, tell) {
	/** @param {number} seq */
	const heard = seq => {
		after = seq;
		tell('entry');
	};

	while (!signal.aborted) {
		try {
			const response = await request('events', { after: `${after}` }, signal);

			tell('open');
			await read(response, heard);
		} catch {
			// The next question finds out why.
		}
		if (!signal.aborted)
			tell('lost');
		await new Promise(resolve => setTimeout(resolve, RETRY_MS));
	}
}
