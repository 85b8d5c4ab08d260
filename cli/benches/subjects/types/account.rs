#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Refusal {
    Frozen,
    InsufficientFunds,
}

/// A bank account that may be overdrawn up to a limit.
#[derive(Clone, Debug)]
pub struct Account {
    balance: i64,
    overdraft: u32,
    frozen: bool,
}

#[morphcheck::sequences]
impl Account {
    pub fn open(overdraft: u32) -> Self {
        Self { balance: 0, overdraft, frozen: false }
    }

    pub fn deposit(&mut self, amount: u32) {
        self.balance += i64::from(amount);
    }

    pub fn withdraw(&mut self, amount: u32) -> Result<(), Refusal> {
        if self.frozen {
            return Err(Refusal::Frozen);
        }
        let (amount, available) = (i64::from(amount), self.available());
        let refused = if crate::fault("account", amount == available) {
            amount >= available
        } else {
            amount > available
        };
        if refused {
            return Err(Refusal::InsufficientFunds);
        }
        self.balance -= amount;
        Ok(())
    }

    pub fn set_frozen(&mut self, frozen: bool) {
        self.frozen = frozen;
    }

    pub fn balance(&self) -> i64 {
        self.balance
    }

    pub fn available(&self) -> i64 {
        self.balance + i64::from(self.overdraft)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deposits_add_up() {
        let mut account = Account::open(0);
        for month in 1..=12 {
            account.deposit(250);
            assert_eq!(account.balance(), month * 250);
        }
    }

    #[test]
    fn overdraws_up_to_the_limit() {
        let mut account = Account::open(100);
        account.deposit(220);
        for i in 1..=10 {
            assert_eq!(account.withdraw(30), Ok(()));
            assert_eq!(account.available(), 320 - i * 30);
        }
        assert_eq!(account.withdraw(30), Err(Refusal::InsufficientFunds));
        assert_eq!(account.balance(), -80);
    }

    #[test]
    fn freezing_stops_withdrawals_only() {
        let mut account = Account::open(50);
        for amount in [5, 10, 20, 75, 500] {
            account.set_frozen(true);
            account.deposit(amount);
            assert_eq!(account.withdraw(amount), Err(Refusal::Frozen));
            account.set_frozen(false);
            assert_eq!(account.withdraw(amount), Ok(()));
            assert_eq!(account.balance(), 0);
        }
    }
}
