//! Currencies and their minor units.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use rust_decimal::{Decimal, RoundingStrategy};

use crate::decimal;

/// ISO 4217 codes by their number of decimals, with offshore yuan and the two large dollar stablecoins.
const CODES: [(u32, &str); 3] = [
    (
        2,
        "CNY HKD USD EUR GBP CNH AED AFN ALL AMD AOA ARS AUD AWG AZN BAM BBD BDT BGN BMD BND BOB BRL BSD BTN BWP \
         BYN BZD CAD CDF CHF COP CRC CUP CVE CZK DKK DOP DZD EGP ERN ETB FJD FKP GEL GHS GIP GMD GTQ GYD HNL HTG \
         HUF IDR ILS INR IRR JMD KES KGS KHR KPW KYD KZT LAK LBP LKR LRD LSL MAD MDL MGA MKD MMK MNT MOP MRU MUR \
         MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD PAB PEN PGK PHP PKR PLN QAR RON RSD RUB SAR SBD SCR SDG SEK \
         SGD SHP SLE SOS SRD SSP STN SVC SYP SZL THB TJS TMT TOP TRY TTD TWD TZS UAH UYU UZS VES WST XCD XCG YER \
         ZAR ZMW ZWG USDT USDC",
    ),
    (0, "JPY KRW BIF CLP DJF GNF ISK KMF PYG RWF UGX VND VUV XAF XOF XPF"),
    (3, "BHD IQD JOD KWD LYD OMR TND"),
];

static ALL: LazyLock<Vec<Currency>> = LazyLock::new(|| {
    let listed = |(decimals, codes): (u32, &'static str)| {
        codes.split(' ').map(move |code| Currency { code, decimals })
    };
    CODES.into_iter().flat_map(listed).collect()
});

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Currency {
    code: &'static str,
    decimals: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CurrencyError {
    /// `GBp` or `GBX`: read as pounds, it would make every figure 100 times too large.
    Pence,
    Unknown,
}

impl Currency {
    pub const CNY: Self = Self { code: "CNY", decimals: 2 };

    pub fn code(self) -> &'static str {
        self.code
    }

    pub fn decimals(self) -> u32 {
        self.decimals
    }

    /// The smallest amount that changes hands: 0.01 for CNY, 1 for JPY.
    pub fn minor_unit(self) -> Decimal {
        Decimal::new(1, self.decimals)
    }

    pub fn round(self, amount: Decimal) -> Decimal {
        decimal::round(amount, self.decimals)
    }

    pub fn round_up(self, amount: Decimal) -> Decimal {
        amount.round_dp_with_strategy(self.decimals, RoundingStrategy::ToPositiveInfinity)
    }
}

impl FromStr for Currency {
    type Err = CurrencyError;

    fn from_str(text: &str) -> Result<Self, CurrencyError> {
        let text = text.trim();
        if text == "GBp" || text.eq_ignore_ascii_case("GBX") {
            return Err(CurrencyError::Pence);
        }
        ALL.iter().find(|it| it.code.eq_ignore_ascii_case(text)).copied().ok_or(CurrencyError::Unknown)
    }
}

impl fmt::Display for Currency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.code)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_case_is_accepted_except_pence() {
        assert_eq!(" cny ".parse(), Ok(Currency::CNY));
        assert_eq!("gbp".parse::<Currency>().unwrap().code(), "GBP");
        assert_eq!("JPY".parse::<Currency>().unwrap().decimals(), 0);
        assert_eq!("GBp".parse::<Currency>(), Err(CurrencyError::Pence));
        assert_eq!("gbx".parse::<Currency>(), Err(CurrencyError::Pence));
        assert_eq!("RMB".parse::<Currency>(), Err(CurrencyError::Unknown));
        assert_eq!("".parse::<Currency>(), Err(CurrencyError::Unknown));
    }
}
