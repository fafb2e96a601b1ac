// What the views are built from.

import { h } from './dom.js';
import { hasInvisible } from './invisible.js';
import { here, route } from './route.js';
import { number } from './words.js';

/**
 * @param {Tone} tone
 * @param {Child[]} text
 */
export function badge(tone, ...text) {
	return h(`span.badge.${tone}`, {}, text);
}

/**
 * @param {Tone} tone
 * @param {string} lead
 * @param {Child[]} rest
 */
export function notice(tone, lead, ...rest) {
	return h(`div.notice.${tone}`, {}, h('strong', {}, lead), ' ', rest);
}

/** @param {Child[]} cause */
export function blind(...cause) {
	return notice('warn', 'Could not look:', cause);
}

/**
 * @param {string} lead
 * @param {Child[]} advice
 */
export function empty(lead, ...advice) {
	return h('div.empty', {}, h('h2', {}, lead), advice.map(each => h('div', {}, each)));
}

/**
 * Draws an answer, or says why there is none.
 * @template T
 * @param {Answer<T>} answer
 * @param {(value: T) => Child} draw
 */
export function given(answer, draw) {
	if (answer.value)
		return h('div.stack', {}, draw(answer.value));
	if (answer.error === undefined)
		return h('p.waiting', {}, 'Looking…');
	return blind(answer.error.split('\n').map((line, i) => i ? h('div', {}, line) : line));
}

/**
 * @param {string} title
 * @param {Child[]} remarks
 */
export function heading(title, ...remarks) {
	return h('div.heading', {}, h('h1', {}, title), remarks);
}

/**
 * @param {string} title
 * @param {Child[]} body
 */
export function section(title, ...body) {
	return h('section.stack', { 'data-key': title }, h('h2', {}, title), body);
}

/**
 * A box that the keyboard can scroll when it is too wide.
 * @param {string} label
 * @param {Child[]} content
 */
export function scroller(label, ...content) {
	return h('div.box.scroller', { role: 'group', 'aria-label': label, tabindex: 0 }, content);
}

/**
 * @param {string} label
 * @param {string[]} columns each a title, which may end in ".class"
 * @param {Child[]} rows
 */
export function table(label, columns, rows) {
	return scroller(label, h('table.list', {},
		h('thead', {}, h('tr', {}, columns.map(column => {
			const [title, style] = column.split('.');

			return h('th', { scope: 'col', class: style }, title);
		}))),
		h('tbody', {}, rows)));
}

/**
 * A command with a button, unless it holds what could act on a terminal.
 * @param {string} text
 */
export function command(text) {
	// A line would otherwise break after the dashes of a flag.
	const words = text.split(/(?<= )(--?[a-z]{1,16})/)
		.map((part, i) => i % 2 ? h('span.nowrap', {}, part) : part);

	return h('div.command', {}, h('code', {}, words), !hasInvisible(text) &&
		h('button', { type: 'button', 'data-copy': text, 'aria-label': `Copy ${text}` }, 'Copy'));
}

/**
 * @param {string} question the start of its path, or '' for all
 * @param {string} label
 */
export function again(question, label) {
	return h('button', { type: 'button', 'data-again': question }, label);
}

/**
 * Links that set one parameter. The choice of '' leaves it out.
 * @param {string} label
 * @param {string} name
 * @param {[string, string][]} options values and their labels
 * @param {Params} [also] other changes
 */
export function choices(label, name, options, also = { page: null }) {
	const chosen = route().params[name] ?? '';

	return h('nav.choices', { 'aria-label': label }, options.map(([value, text]) => h('a', {
		href: here({ ...also, [name]: value }), 'aria-current': value === chosen && 'true',
	}, text)));
}

/**
 * A link that turns one parameter on and off.
 * @param {string} name
 * @param {string} label
 */
export function toggle(name, label) {
	const on = route().params[name];

	return h('a.toggle', { href: here({ [name]: !on && 1 }), 'aria-current': on && 'true' }, label);
}

/** @param {string} label */
export function filter(label) {
	return h('input', {
		type: 'search', name: 'q', value: route().params.q ?? '', 'data-live': '',
		'aria-label': label, placeholder: label, autocomplete: 'off', spellcheck: 'false',
	});
}

/**
 * Keeps what holds every word of the filter.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => unknown[]} fields
 */
export function filtered(items, fields) {
	const words = (route().params.q ?? '').toLowerCase().split(/\s+/);

	return items.filter(item => {
		const text = fields(item).join(' ').toLowerCase();

		return words.every(word => text.includes(word));
	});
}

/**
 * Draws one page of a list, with links to the others.
 * @template T
 * @param {T[]} items
 * @param {(some: T[]) => Child} draw
 * @param {{size?: number, name?: string, start?: number}} options `name` is the
 * parameter, and `start` an item whose page is shown when none is chosen
 */
export function paged(items, draw, { size = 50, name = 'page', start = 0 } = {}) {
	const last = Math.ceil(items.length / size);
	const asked = parseInt(route().params[name] ?? '', 10) || Math.floor(start / size) + 1;
	const page = Math.max(1, Math.min(asked, last)), from = (page - 1) * size;
	const some = items.slice(from, from + size);
	/** @type {(n: number, text: string) => Child} */
	const step = (n, text) => n < 1 || n > last || n === page
		? h('span.dim', {}, text)
		: h('a', { href: here({ [name]: n, line: null }) }, text);

	if (!items.length)
		return h('p.none', {}, 'Nothing matches.');
	return h('div.paged', {}, draw(some), last > 1 && h('nav.pager', { 'aria-label': 'Pages' },
		h('span', {}, `${number(from + 1)}–${number(from + some.length)} of ${number(items.length)}`),
		step(1, 'First'), step(page - 1, 'Previous'), step(page + 1, 'Next'), step(last, 'Last')));
}

/**
 * Links for a list that the server pages.
 * @param {string | undefined} next
 */
export function older(next) {
	const { cursor } = route().params;

	return (cursor || next) && h('nav.pager', { 'aria-label': 'Pages' },
		cursor && h('a', { href: here({ cursor: null }) }, 'Newest'),
		next && h('a', { href: here({ cursor: next }) }, 'Older'));
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => string} keyOf
 */
export function grouped(items, keyOf) {
	/** @type {Map<string, T[]>} */
	const groups = new Map();

	for (const item of items) {
		const key = keyOf(item), group = groups.get(key) ?? [];

		group.push(item);
		groups.set(key, group);
	}
	return groups;
}
