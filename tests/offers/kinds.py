"""Each kind of case, in several languages. A case lists products, and a product its titles."""

LONG = "Torvex Radiant RX 7400 {}Gaming Trio 16GB GDDR6 256-bit PCIe 4.0 triple fan graphics card"
TYRE = "{} Roadgrip 205/55 R16 91 {} summer tyre"


def apart(pattern, *fillings):
    return [[pattern.format(each)] for each in fillings]


def one(pattern, *fillings):
    return [[pattern.format(each) for each in fillings]]


KINDS = {
    "a pack": one(
        "Vellora cola {}", "24 x 330ml", "24x0,33l", "330 ml pack of 24", "33cl lot de 24"
    ),
    "a total": one("Vellora yoghurt {}", "4x125g", "500 g (4 x 125 g)"),
    "a leading point": one("Brannock cider {}", ".75 l", "750 ml", "75cl"),
    "pounds": one("Maplen oats {}", "2 lbs", "907 g", "32 oz"),
    "a unit first": one("Montal fusilli {}", "500g", "gr 500"),
    "dimensions": one("Sovna foam mattress {}", "90x200", "90 x 200 cm", "900 x 2000 mm"),
    "numerals": one("Ashen Crown {} PC", "III", "3", "Ⅲ"),
    "a number sign": one("Maison Tavrel {} 50ml", "No 5", "N°5", "Nr. 5"),
    "a concentration": one("Tavrel Oud {} 50ml", "Eau de Parfum", "EDP"),
    "initials": one("{} PS5", "Grand Tour Racing V", "GTR 5"),
    "a slip": one("{} fleece jacket", "Caldavera", "Caldevera"),
    "one and many": apart("Vellora cola {}", "330ml", "24 x 330ml", "330ml 8pk"),
    "packs": apart("Vellora tonic {}", "8pk", "Pack of 24", "12er-Pack", "6 szt.", "4 шт"),
    "a set": apart("Hemlund oak chair {}", "", "set of 2", "lot de 4", "juego de 6"),
    "units": apart("Maplen oats {}", "2 lbs", "2 kg"),
    "a counted thing": apart("Pinebeck chest {} drawers", "3", "6"),
    "a waist": apart("Dorran slim jeans {} L32", "W32", "W34"),
    "a bed": apart("Sovna foam mattress {}", "King", "Single"),
    "a plus": apart("Zenta Nova {} 64GB", "S9", "S9+"),
    "a further plus": apart("Zenta Note 13 {} 256GB", "Pro", "Pro+"),
    "a plus without a space": apart("Zenta Nova S9{}64GB", " ", "+"),
    "fractions": [
        *one("Acme brass pipe {} inch", "1-1/2", "1 1/2", "1.5"),
        ["Acme brass pipe ½ inch"],
    ],
    "dioptres": apart("Clarivonne lenses {}", "-1,25dpt", "SPH+1.25", "–1,75"),
    "a direction in Italian": [["Adattatore da HDMI a VGA"], ["Adattatore da VGA a HDMI"]],
    "an edition": apart(LONG, "", "XT "),
    "an edition in Korean": apart("젠타 노바 S23 {}256GB", "", "울트라 "),
    "a printing": apart("Ashlake, Principles of Soil, {} edition", "3rd", "4th"),
    "a year": apart("Goalstorm Football {} PS5", "24", "25"),
    "a format": apart("The Salt Orchard {}", "DVD", "4K Ultra HD"),
    "gender": apart("Strida Glide 7 running shoe {}", "men's", "women's"),
    "gender in German": apart("Strida Glide 7 Laufschuh {}", "Herren", "Damen"),
    "gender in Polish": apart("Strida Glide 7 buty {}", "męskie", "damskie"),
    "gender in Russian": apart("Кроссовки Страйда Глайд 7 {}", "мужские", "женские"),
    "a side": apart("Lumarex LX200 wing mirror {}", "left", "right"),
    "a side in German": apart("Lumarex LX200 Spiegel {}", "links", "rechts"),
    "a side in Italian": apart("Lumarex LX200 specchietto {}", "sinistro", "destro"),
    "condition": apart("Zenta M30 128GB {}", "new", "refurbished"),
    "condition in Spanish": apart("Zenta M30 128GB {}", "nuevo", "reacondicionado"),
    "a sign": apart("Clarivonne daily lenses {}", "-2.50", "+2.50"),
    "decaf": apart("Alpina house blend {}coffee 250g", "", "decaf "),
    "decaf in French": apart("Alpina café moulu {}250g", "", "décaféiné "),
    "a negation": apart("Litterlea {} cat litter 10L", "clumping", "non-clumping"),
    "a negative prefix": apart("Шина Снеговерт Норд {}", "шипованная", "нешипованная"),
    "concentrations": apart("Tavrel Oud {} 50ml", "Eau de Toilette", "Eau de Parfum"),
    "a speed rating": [[TYRE.format("Roulavia", each)] for each in "VH"],
    "two makers": [[TYRE.format(each, "V")] for each in ("Roulavia", "Gripmark")],
    "a part": apart("Norvik W240 washing machine {}", "", "door seal"),
    "a copy": apart("{}301 black ink", "", "Compatible "),
    "a bundle": apart("Zenta M30 128GB {}", "", "+ earbuds"),
    "a direction": [["Kamera adapter for Optix"], ["Optix adapter for Kamera"]],
    "another direction": [["Tavo USB-C to HDMI adapter"], ["Tavo HDMI to USB-C adapter"]],
    "an add-on": apart("Ashen Crown 3 {}PC", "", "Frozen North DLC "),
    "a whole computer": apart("{}Torvex RX 7400 16GB", "", "Gaming PC with "),
    "a colour as the name": apart("Glen Marrow {} Label whisky 70cl", "Red", "Blue"),
    "a word as the name": apart("Hoxton oak {} table", "dining", "coffee"),
    "a false friend": apart("Ashcombe wool {}coat", "", "fur "),
}
