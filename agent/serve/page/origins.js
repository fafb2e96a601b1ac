// The margin of a listing, which says where lines came from. Each source has a
// colour and a number.

import { h } from './dom.js';
import { grouped } from './parts.js';
import { followLink, grades, source, sourceName, via } from './terms.js';
import { clipped, count } from './words.js';

const HUES = 6;
const LOCATOR_WIDTH = 28;

/** @param {Origin} o */
function identity(o) {
	return `${o.kind} ${o.locator} ${o.through?.locator ?? ''}`;
}

/** @param {number} index */
function chip(index) {
	return h(`span.chip.hue${index % HUES}`, {}, index + 1);
}

/**
 * Whether two lines would have the same margin.
 * @param {Line | undefined} a
 * @param {Line | undefined} b
 */
export function alike(a, b) {
	/** @param {Line} line */
	const signature = line =>
		JSON.stringify([line.version, line.origins.map(o => [identity(o), o.link, o.evidence])]);

	return a !== undefined && b !== undefined && signature(a) === signature(b);
}

/** The sources of some lines, numbered in the order in which they appear. */
export class Margin {
	/** @param {Line[]} lines */
	constructor(lines) {
		const groups = grouped(lines.flatMap(line => line.origins), identity);

		this.sources = Array.from(groups.values());
		this.indexes = new Map(Array.from(groups.keys(), (name, i) => [name, i]));
	}

	/** @param {Origin} o */
	indexOf(o) {
		return this.indexes.get(identity(o)) ?? 0;
	}

	/**
	 * The classes that colour a row by its best origin.
	 * @param {Line | undefined} line
	 */
	tint(line) {
		return line?.origins.length ? `.sourced.hue${this.indexOf(line.origins[0]) % HUES}` : '';
	}

	/** @param {Line} line */
	cite(line) {
		if (!line.origins.length)
			return h('span.dim', {}, 'no source', h('span.wide', {}, ' found'));
		return line.origins.map(o => {
			const name = sourceName(o.kind, o.locator);

			return h('div.cited', { title: `${o.kind} ${name}` }, chip(this.indexOf(o)),
				h('bdi.wide', {}, clipped(name.replace(/^https:\/\//, ''), LOCATOR_WIDTH)), grades(o));
		});
	}

	legend() {
		return h('ul.plain.legend', { 'aria-label': 'Sources' }, this.sources.map(([o, ...more], i) =>
			h('li.spaced', {}, chip(i), source(o.kind, o.locator), via(o),
				h('span.dim', {}, count(more.length + 1, 'line')), followLink(o.kind, o.locator))));
	}
}
