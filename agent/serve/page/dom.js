// Making elements. Every string passes through here, and is only ever text.

import { pieces, spelledOut } from './invisible.js';

/** Of one string. More would stall the browser. */
const LENGTH_MAX = 20000;

/** @param {string} text */
function mark(text) {
	const span = document.createElement('span');

	span.className = 'unseen';
	span.textContent = text;
	return span;
}

/**
 * What is absent leaves an empty node, so that its siblings keep their places
 * from one drawing to the next.
 * @param {Element} parent
 * @param {Child} child
 */
function append(parent, child) {
	if (Array.isArray(child)) {
		child.forEach(each => append(parent, each));
	} else if (child instanceof Node) {
		parent.append(child);
	} else if (!child && child !== 0) {
		parent.append('');
	} else if (parent instanceof SVGElement || parent instanceof HTMLOptionElement) {
		parent.append(spelledOut(String(child)));
	} else {
		const text = String(child), rest = text.length - LENGTH_MAX;

		for (const piece of pieces(text.slice(0, LENGTH_MAX)))
			parent.append(piece.spelled ? mark(piece.text) : piece.text);
		if (rest > 0)
			parent.append(mark(`${rest} more characters are not shown`));
	}
}

/**
 * @param {Element} element
 * @param {string[]} classes
 * @param {Params} attributes
 * @param {Child[]} children
 */
function fill(element, classes, attributes, children) {
	for (const [name, value] of Object.entries(attributes)) {
		const isShown = name === 'title' || name === 'aria-label';

		if (value || value === 0 || value === '')
			element.setAttribute(name, isShown ? spelledOut(`${value}`) : `${value}`);
	}
	if (classes.length)
		element.classList.add(...classes);
	append(element, children);
	return element;
}

/**
 * @param {string} name as in "td.number.dim"
 * @param {Params} attributes `data-key` tells siblings apart between drawings
 * @param {Child[]} children
 */
export function h(name, attributes = {}, ...children) {
	const [tag, ...classes] = name.split('.');

	return fill(document.createElement(tag), classes, attributes, children);
}

/**
 * @param {string} name
 * @param {Params} attributes
 * @param {Child[]} children
 */
export function svg(name, attributes = {}, ...children) {
	const [tag, ...classes] = name.split('.');

	return fill(document.createElementNS('http://www.w3.org/2000/svg', tag),
		classes, attributes, children);
}

/** @param {string} id */
export function byId(id) {
	return /** @type {HTMLElement} */ (document.getElementById(id));
}
