# Vietnamese.
reading:
  words: {range: đến, per: trên}
  date: '{day|cardinal} {month|month} năm {year|cardinal}'
  time: {"00": '{hour|cardinal} giờ', other: '{hour|cardinal} giờ {minute|int|cardinal} phút'}
  time_with_seconds: '{hour|cardinal} giờ {minute|int|cardinal} phút {second|int|cardinal} giây'
  fraction: {/4: '{top|cardinal} phần tư', other: '{top|cardinal} phần {bottom|cardinal}'}
  symbols: {đ: VND, VND: VND, VNĐ: VND}
  names: {
    percent: phần trăm, VND: đồng, duration-hour: giờ, length-kilometer: ki lô mét, length-centimeter: xăng ti mét,
    millimeter: mi li mét, kilogram: ki lô gam, kilometer-per-hour: ki lô mét trên giờ, square-kilometer: ki lô mét vuông,
  }
rules:
  - {when: '\d[/-]\d', match: '(?i)(?<=\b(?:ngày|hôm|sáng|trưa|chiều|tối|đêm) )([0-3]?\d)[/-](0?[1-9]|1[0-2])(?:[/-](\d{4}))?\b', say: '{1|int} tháng {2|int}/{3}'}
  - {when: '\d/', match: '(?i)(?<=\btháng )(0?[1-9]|1[0-2])/(?=\d{4}\b)', say: '{1|int} năm '}
  - {when: '\d/', match: '(?i)(?<=\btháng \d\d?)/(?!\d)', say: ''}
  - {when: '4', match: '(?i)(?<=\b(?:tháng|thứ) )0?4\b(?![.,/]\d)', say: tư}
  - {when: '\d[hg]', match: '(?<![\d.,])([01]?\d|2[0-4])[hg](?=[0-5]\d\b)', say: '{1}:'}
end_sections: [Tham khảo, Chú thích, Liên kết ngoài, Xem thêm]
