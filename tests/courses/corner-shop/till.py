import sys

from shop.prices import with_vat

if __name__ == "__main__":
    if len(sys.argv) > 1:
        sys.exit(3)
    print("Pay", with_vat(int(input())))
