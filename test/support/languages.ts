import { TextDecoder } from '@exodus/bytes/encoding.js';
import { createMultibyteEncoder } from '@exodus/bytes/multi-byte.js';
import { createSinglebyteEncoder } from '@exodus/bytes/single-byte.js';

/** Sentences written for these tests by a model, which also labelled them with the legacy encodings of each language. */
// prettier-ignore
export const LANGUAGES = {
  japanese: { encodings: ['shift_jis', 'euc-jp', 'iso-2022-jp'], text: '駅前の本屋は朝九時に開きます。雨の日には傘を貸してくれるので、近所の人たちによく利用されています。' },
  chinese: { encodings: ['gbk'], text: '车站前的书店每天早上九点开门。下雨的时候可以免费借伞，所以附近的居民都很喜欢来这里。' },
  taiwanese: { encodings: ['big5'], text: '車站前的書店每天早上九點開門。下雨的時候可以免費借傘，所以附近的居民都很喜歡來這裡。' },
  korean: { encodings: ['euc-kr'], text: '역 앞의 서점은 아침 아홉 시에 문을 엽니다. 비가 오는 날에는 우산을 빌려 주어서 동네 사람들이 자주 찾습니다.' },
  russian: { encodings: ['windows-1251', 'koi8-r', 'ibm866', 'iso-8859-5'], text: 'Книжный магазин у вокзала открывается в девять утра. В дождливые дни там можно взять зонт, поэтому соседи часто заходят.' },
  ukrainian: { encodings: ['windows-1251', 'koi8-u'], text: 'Книгарня біля вокзалу відчиняється о восьмій ранку. У дощові дні там позичають парасольки, і її люблять усі сусіди.' },
  greek: { encodings: ['windows-1253', 'iso-8859-7'], text: 'Το βιβλιοπωλείο κοντά στον σταθμό ανοίγει στις εννέα το πρωί. Όταν βρέχει, δανείζει ομπρέλες στους γείτονες.' },
  hebrew: { encodings: ['windows-1255'], text: 'חנות הספרים שליד התחנה נפתחת בתשע בבוקר. בימים גשומים אפשר לשאול שם מטרייה, ולכן השכנים אוהבים אותה.' },
  arabic: { encodings: ['windows-1256', 'iso-8859-6'], text: 'تفتح المكتبة القريبة من المحطة أبوابها في التاسعة صباحا. وفي الأيام الممطرة تعير المظلات لسكان الحي.' },
  thai: { encodings: ['windows-874'], text: 'ร้านหนังสือหน้าสถานีเปิดเวลาเก้าโมงเช้า ในวันที่ฝนตกมีร่มให้ยืม คนแถวนี้จึงมาใช้บริการกันบ่อย' },
  turkish: { encodings: ['windows-1254'], text: 'İstasyonun önündeki kitapçı sabah dokuzda açılır. Yağmurlu günlerde şemsiye ödünç verdiği için komşular sık sık uğrar.' },
  polish: { encodings: ['windows-1250', 'iso-8859-2'], text: 'Księgarnia przy dworcu otwiera się o dziewiątej. W deszczowe dni można pożyczyć parasol, więc sąsiedzi często ją odwiedzają.' },
  czech: { encodings: ['windows-1250', 'iso-8859-2'], text: 'Knihkupectví u nádraží otevírá v devět hodin ráno. Když prší, půjčují tam deštníky, a proto tam sousedé rádi chodí.' },
  hungarian: { encodings: ['windows-1250'], text: 'Az állomás előtti könyvesbolt kilenckor nyit. Esős időben ernyőt is kölcsönöznek, ezért népszerű a környéken élők körében.' },
  french: { encodings: ['windows-1252'], text: 'La librairie près de la gare ouvre à neuf heures. Les jours d’averse, elle prête des parapluies : c’est très apprécié.' },
  german: { encodings: ['windows-1252'], text: 'Die Buchhandlung an der Bahnhofstraße öffnet früh. An trüben Tagen verleiht sie „große“ Schirme für 2 € an ihre Gäste.' },
  portuguese: { encodings: ['windows-1252'], text: 'A livraria da estação abre às nove da manhã. Nos dias de chuva há guarda-chuvas à disposição, e é por isso que é tão querida.' },
  swedish: { encodings: ['windows-1252'], text: 'Bokhandeln vid järnvägen öppnar klockan nio. På regniga dagar får man låna ett paraply, så grannarna går gärna dit.' },
  vietnamese: { encodings: [], text: 'Hiệu sách trước nhà ga mở cửa lúc chín giờ sáng. Những ngày mưa, họ cho hàng xóm mượn ô.' },
  hindi: { encodings: [], text: 'स्टेशन के सामने वाली किताबों की दुकान सुबह नौ बजे खुलती है। बारिश में वहाँ छाता मिल जाता है।' },
  emoji: { encodings: [], text: 'Opens at nine ☀️ and lends umbrellas ☔ — “really” 📚🎉' },
};

export function encodeAs(name: string, text: string) {
  if (name === 'utf-8') return Buffer.from(text);
  if (name.startsWith('utf-16'))
    return name === 'utf-16le' ? Buffer.from(text, 'utf16le') : Buffer.from(text, 'utf16le').swap16();
  return Buffer.from(
    (/jis|euc|gb|big5|2022/.test(name) ? createMultibyteEncoder : createSinglebyteEncoder)(name)(text),
  );
}

/** The text's UTF-8, misread. `latin1` is the true ISO 8859-1, with control characters from 80 to 9F. */
export function garble(text: string, name = 'windows-1252') {
  return name === 'latin1' ? Buffer.from(text).toString('latin1') : new TextDecoder(name).decode(Buffer.from(text));
}
