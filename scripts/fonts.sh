#!/usr/bin/env bash
# Packs the fonts for QR codes' captions again, from Debian's packages. It needs apt-get, dpkg-deb and python3.
set -euo pipefail

out=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)/internal/links/qr/lettering/fonts.zip
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

apt-get download fonts-noto-core fonts-wqy-microhei
for package in ./*.deb; do dpkg-deb --extract "$package" .; done
fonts=usr/share/fonts/truetype

# A character is set in the first font that has it, so the order matters.
files=("$fonts/noto/NotoSans-Regular.ttf")
for script in Arabic Hebrew Devanagari Bengali Thai Tamil Telugu Gujarati Gurmukhi Kannada Malayalam Oriya Sinhala \
	Ethiopic Armenian Georgian Khmer Lao Myanmar Thaana Syriac NKo Tifinagh Adlam Vai Bamum Cherokee \
	CanadianAboriginal Mongolian OlChiki MeeteiMayek Javanese Balinese Sundanese Chakma Lisu HanifiRohingya Yi; do
	files+=("$fonts/noto/NotoSans$script-Regular.ttf")
done
files+=("$fonts/noto/NotoSerifTibetan-Regular.ttf" "$fonts/wqy/wqy-microhei.ttc" "$fonts"/noto/NotoSansSymbols{,2}-Regular.ttf)

cp usr/share/doc/fonts-noto-core/copyright noto.licence
cat usr/share/doc/fonts-wqy-microhei/copyright /usr/share/common-licenses/Apache-2.0 >wqy-microhei.licence
rm -f "$out"
python3 -m zipfile --create "$out" "${files[@]}" ./*.licence
