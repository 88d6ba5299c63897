import { describe, expect, it } from 'vitest';
import { parse, parseDate } from '../../../src/index.js';

const now = new Date('2025-06-15T12:00:00Z');

describe('with no locale', () => {
  it.each([
    ['2025-03-04', '2025-03-04'],
    ['2025-03-04T10:30:00Z', '2025-03-04T10:30:00.000Z'],
    ['2025-03-04T23:30:00.123456-05:00', '2025-03-05T04:30:00.123Z'],
    ['2025-03-04T10:30-05:00', '2025-03-04T15:30:00.000Z'],
    ['2025-03-04 10:30:00 +0100', '2025-03-04T09:30:00.000Z'],
    ['2025-03-04 10:30:00+01', '2025-03-04T09:30:00.000Z'],
    ['2025-03-04T10:30', '2025-03-04T10:30:00'],
    ['20250304T103000Z', '2025-03-04T10:30:00.000Z'],
    ['Tue, 04 Mar 2025 10:30:00 GMT', '2025-03-04T10:30:00.000Z'],
    ['Tue, 04 Mar 25 10:30:00 -0500', '2025-03-04T15:30:00.000Z'],
    ['Tue Mar 04 10:30:00 +0000 2025', '2025-03-04T10:30:00.000Z'],
    ['Tue Mar 04 2025 10:30:00 GMT+0100 (Central European Standard Time)', '2025-03-04T09:30:00.000Z'],
    ['Posted on March 3rd, 2024 at 5pm EST by Ann', '2024-03-03T22:00:00.000Z'],
    ['Sept. 5, 2024, 12:05 a.m. ET', '2024-09-05T04:05:00.000Z'],
    ['July 4, 2024 at 9:00 AM Pacific Daylight Time', '2024-07-04T16:00:00.000Z'],
    ['10:30 PM · Mar 14, 2025', '2025-03-14T22:30:00'],
    ['March 4, 2025 10:30 IST', '2025-03-04T10:30:00'],
    ['the 4th of March, 2025', '2025-03-04'],
    ["4 Mar '25", '2025-03-04'],
    ['04-Mar-99', '1999-03-04'],
    ['March 4, 2025 12 comments', '2025-03-04'],
    ['March 4, 2025 - 5 min read', '2025-03-04'],
    ['March 4, 2025 10:00-11:00', '2025-03-04'],
    ['March 4, 2025, running time 12:30', '2025-03-04'],
    ['March 4, 2025 (3 days ago)', '2025-03-04'],
    ['12 comments - 4 March 2025', '2025-03-04'],
    ['2025-03-04 10:30 -05:00', '2025-03-04T15:30:00.000Z'],
    ['July 4, 1776', '1776-07-04'],
    ['25/12/2025', '2025-12-25'],
    ['12/25/2025', '2025-12-25'],
    ['04/04/2025', '2025-04-04'],
    ['2025/3/4', '2025-03-04'],
    ['4. März 2025', '2025-03-04'],
    ['le 1er FEVRIER 2025', '2025-02-01'],
    ['4 марта 2025 г.', '2025-03-04'],
    ['２０２５年３月４日', '2025-03-04'],
    ['令和7年3月4日', '2025-03-04'],
    ['4 มีนาคม 2568', '2025-03-04'],
    ['۱۴ اسفند ۱۴۰۳', '2025-03-04'],
    ['3 days ago', '2025-06-12'],
    ['Updated about an hour ago', '2025-06-15T11:00:00.000Z'],
    ['5m ago', '2025-06-15T11:55:00.000Z'],
    ['2 wks ago · 5 min read', '2025-06-01'],
    ['Yesterday at 5:30 PM', '2025-06-14T17:30:00'],
    ['Posted: today', '2025-06-15'],
    ['just now', '2025-06-15T12:00:00.000Z'],
    ['vor 3 Tagen', '2025-06-12'],
    ['3日前', '2025-06-12'],
  ])('reads %s', (text, date) => {
    expect(parseDate(text, { now })).toBe(date);
  });

  // prettier-ignore
  it.each([
    '03/04/2025', '03.04.2025', '03/04/05', '31/02/2025', '2025-02-30', '2025-13-01', 'February 30, 2025', 'March 2025', 'March 4', '2025',
    '10:30', '3-5 March 2025', 'March 3-5, 2025', 'March 3 - April 5, 2025', '1 May 2024 and 2 June 2025', '4 March 25 comments',
    '28 Feb - 4 March 2025', '4 listopada 2025', 'iPhone 15 Pro 2023', 'v1.2.30', '10.1.20.30', '1403/12/14', '555-12-34', '2-3 days ago', '1.5 hours ago',
    '1 year, 2 months ago', 'half an hour ago', 'twenty one days ago', 'USA Today', 'the day before yesterday', 'Tuesday', '99999999999 years ago', 'n/a', '', null, undefined,
  ])('does not guess at %s', (text) => {
    expect(parseDate(text, { now })).toBeNull();
  });
});

describe('with a locale', () => {
  it.each([
    ['en-US', '03/04/2025', '2025-03-04'],
    ['en_GB', '03/04/2025', '2025-04-03'],
    ['en-US', '25/12/2025', '2025-12-25'],
    ['en-US', '03.04.2025', null],
    ['ja', '03/04/2025', null],
    ['fr-CA', '03/04/25', null],
    ['de', '4. Mrz 2025', '2025-03-04'],
    ['en-PH', 'March 4, 2025 10:30 PST', '2025-03-04T10:30:00'],
    ['xx', '03/04/2025', null],
    ['en-GB', '3/4/55', '1955-04-03'],
    ['de', 'am 3.4.2025 um 14.30 Uhr', '2025-04-03T14:30:00'],
    ['de', '3. Jänner 2025', '2025-01-03'],
    ['de', 'March 4, 2025', '2025-03-04'],
    ['de', 'vor einem Monat', '2025-05-15'],
    ['fr', 'le 4 mars 2025 à 10h30 est', '2025-03-04T10:30:00'],
    ['fr', 'Publié il y a 3 jours', '2025-06-12'],
    ['es', 'mar, 4 mar 2025', '2025-03-04'],
    ['pl', '4 listopada 2025', '2025-11-04'],
    ['hr', '4. listopada 2025.', '2025-10-04'],
    ['ru', 'вчера в 10:30', '2025-06-14T10:30:00'],
    ['tr', '4 ARALIK 2025', '2025-12-04'],
    ['vi', 'ngày 04 tháng 03 năm 2025', '2025-03-04'],
    ['zh', '2025年3月4日 下午3:05', '2025-03-04T15:05:00'],
    ['zh', '昨天10:30', '2025-06-14T10:30:00'],
    ['zh', '2025-03-04 10:30 CST', '2025-03-04T10:30:00'],
    ['zh-TW', '民國114年3月4日', '2025-03-04'],
    ['th', '4/3/2025', '2025-03-04'],
    ['fa', '1403/12/14', '2025-03-04'],
    ['fa', '2025-03-04', '2025-03-04'],
    ['ar', '4 رمضان 1446', '2025-03-04'],
    ['ar-SA', '٤/٩/١٤٤٦ هـ', '2025-03-04'],
    ['ar', '4 آذار 2025', '2025-03-04'],
  ])('%s reads %s', (locale, text, date) => {
    expect(parseDate(text, { locale, now })).toBe(date);
  });
});

describe('time zones', () => {
  it.each([
    ['2025-07-01 12:00', 'Europe/Berlin', '2025-07-01T10:00:00.000Z'],
    ['2025-07-01 12:00', '+05:30', '2025-07-01T06:30:00.000Z'],
    ['2025-07-01 12:00 UTC', 'Europe/Berlin', '2025-07-01T12:00:00.000Z'],
    ['2025-07-01 12:00 IST', 'Europe/Berlin', '2025-07-01T12:00:00'],
    ['2025-07-01', 'Pacific/Auckland', '2025-07-01'],
    ['2025-10-26 02:30', 'Europe/Berlin', '2025-10-26T00:30:00.000Z'],
    ['2025-03-30 02:30', 'Europe/Berlin', '2025-03-30T01:30:00.000Z'],
    ['today', 'Pacific/Auckland', '2025-06-16'],
    ['yesterday, 23:00', 'America/New_York', '2025-06-15T03:00:00.000Z'],
  ])('reads %s in %s', (text, timeZone, date) => {
    expect(parseDate(text, { now, timeZone })).toBe(date);
  });
});

it('counts months to the end of a shorter one', () => {
  expect(parseDate('1 month ago', { now: '2025-03-31T08:00:00Z' })).toBe('2025-02-28');
});

it('says what is wrong with its arguments', () => {
  expect(() => parseDate('a', { timeZone: 'Berlin' })).toThrow('must be a time zone, such as "Europe/Berlin"');
  expect(() => parseDate('a', { locale: 'not a tag' })).toThrow('must be a language tag');
  expect(() => parseDate('a', { now: new Date('x') })).toThrow('The option "now" of parseDate() must be a Date');
  expect(() => parseDate(5)).toThrow('must be a string or null, not 5');
});

it('reads very long texts in one pass', () => {
  for (const piece of ['1', '1 ', '1.', 'May ', '1 May ', 'a', ', ', '1:1', '4 May 2025 '])
    expect(parseDate(piece.repeat(20_000), { now })).toBe(piece.includes('2025') ? '2025-05-04' : null);
});

describe('date() of a selection', () => {
  const dateOf = (html, options = {}) =>
    parse(html, { fetchedAt: now, ...options })
      .css('.d')
      .date();

  it.each([
    ['<time class=d datetime="2025-03-04T10:00:00+01:00">Tuesday</time>', '2025-03-04T09:00:00.000Z'],
    ['<p class=d>By Ann, <time datetime=2025-03-04>3 days ago</time>', '2025-03-04'],
    ['<p class=d><time datetime=2025-03-04></time><time datetime=2025-03-05></time>', null],
    ['<time class=d datetime="">4 May 2025</time>', '2025-05-04'],
    ['<p class=d><relative-time datetime=2025-03-04></relative-time>', '2025-03-04'],
    ['<b class=d itemprop=datePublished content=2025-03-04>Mar 4</b>', '2025-03-04'],
    ['<p class=d><b>Ann</b><b>March 4<sup>th</sup>, 2025</b><b>5 comments</b>', '2025-03-04'],
    ['<p class=d><b>12</b><b>3 days ago</b>', null],
    ['<meta class=d content="2025-03-04">', '2025-03-04'],
    ['<p class=d> <p class=d>3 days ago<p class=d>today', '2025-06-12'],
    ['<p class=d>03/04/2025', null],
    ['<html lang=de><p class=d>03.04.2025', '2025-04-03'],
    ['<html lang=en-US><div lang=fr><p class=d>03/04/2025', '2025-04-03'],
    ['<html lang=en><meta property=og:locale content=en_GB><p class=d>03/04/2025', '2025-04-03'],
    ['<html lang="{{lang}}"><p class=d>4 May 2025', '2025-05-04'],
    ['<p>4 May 2025', null],
  ])('%s', (html, date) => {
    expect(dateOf(html)).toBe(date);
  });

  it("takes the region from the site's domain, and doesn't trust a default en-US against it", () => {
    const url = 'https://shop.example.co.uk/';
    expect(dateOf('<html lang=en><p class=d>03/04/2025', { url })).toBe('2025-04-03');
    expect(dateOf('<html lang=en-US><p class=d>03/04/2025', { url })).toBeNull();
    expect(dateOf('<html lang=en><p class=d>03/04/2025', { url: 'https://example.io/' })).toBe('2025-03-04');
  });

  it('keeps the language under `only`, and takes options over the page', () => {
    const page = parse('<html lang=de><p title="03/04/2025">', { only: 'p' });
    expect(page.css('p::attr(title)').date()).toBe('2025-04-03');
    expect(page.css('p::attr(title)').date({ locale: 'en-US' })).toBe('2025-03-04');
  });
});
