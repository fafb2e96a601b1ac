// Asking the server. A view asks while it is drawn and gets what is known so
// far; it is drawn again when more is.

import { key } from './key.js';
import { query } from './route.js';

export const GONE = 'the server does not answer';
export const LOCKED = 'the server does not accept the key';

const PAGE_SIZE = 10000;

/**
 * @typedef {object} Question
 * @property {Answer<any>} answer
 * @property {boolean} due it is to be asked, or asked again
 * @property {boolean} busy
 * @property {boolean} used by the latest drawing
 */

/** @type {Map<string, Question>} */
const questions = new Map();

/** Sends "answer" whenever one arrives. */
export const answers = new EventTarget();

/**
 * @param {string} path
 * @param {Params} params
 * @param {AbortSignal} [signal]
 */
export async function request(path, params, signal) {
	const response = await fetch(`/api/v1/${path}${query(params)}`, {
		headers: { Authorization: `Bearer ${key()}` }, cache: 'no-store', signal,
	}).catch(() => Promise.reject(new Error(GONE)));

	if (response.status === 401)
		throw new Error(LOCKED);
	if (!response.ok) {
		const body = await response.json().catch(() => ({}));

		throw new Error(body.error ?? `the server answered ${response.status}`);
	}
	return response;
}

/**
 * @param {string} path
 * @param {Params} params
 * @param {string} [list] the field to gather from every page
 */
async function load(path, params, list) {
	const all = await (await request(path, params)).json();

	for (let cursor = all.next; list && cursor;) {
		const more = await (await request(path, { ...params, cursor })).json();

		all[list] = all[list].concat(more[list]);
		cursor = more.next;
	}
	return all;
}

/**
 * @param {string} path
 * @param {Params} params
 * @param {string} [list] the field to gather from every page
 * @returns {Answer<any>}
 */
export function ask(path, params = {}, list = undefined) {
	const name = path + query(params);
	const q = questions.get(name) ?? { answer: {}, due: true, busy: false, used: true };

	questions.set(name, q);
	q.used = true;
	if (q.due && !q.busy) {
		q.due = false;
		q.busy = true;
		load(path, list ? { ...params, limit: PAGE_SIZE } : params, list)
			.then(value => ({ value }), error => ({ error: error.message }))
			.then(answer => {
				q.answer = { ...answer, time: new Date() };
				q.busy = false;
				answers.dispatchEvent(new Event('answer'));
			});
	}
	return q.answer;
}

/**
 * @param {string} skill a name or a path
 * @param {string} command
 * @param {number | string} [version]
 */
export function ofSkill(skill, command, version) {
	return `skills/${encodeURIComponent(version ? `${skill}@${version}` : skill)}/${command}`;
}

/**
 * The next drawing asks these again.
 * @param {(name: string) => boolean} which
 */
export function expire(which) {
	for (const [name, q] of questions)
		q.due ||= which(name);
}

export function forgetAll() {
	questions.clear();
}

/**
 * Ends a drawing. Forgets what it did not ask, and says if it awaits more than
 * the routine look at the status.
 */
export function sweep() {
	let waiting = false;

	for (const [name, q] of questions) {
		if (!q.used)
			questions.delete(name);
		waiting ||= q.used && q.busy && !(name === 'status' && q.answer.time);
		q.used = false;
	}
	return waiting;
}
